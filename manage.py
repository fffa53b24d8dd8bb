#!/usr/bin/env python
"""Django's own commands, for developers. Users run `mandram`."""

import os
import sys

if __name__ == "__main__":
    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mandram.settings")
    execute_from_command_line(sys.argv)
