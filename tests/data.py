import os
from pathlib import Path

import pytest


def real(name):
    """A public research file, which may not be shipped with the project."""
    folder = os.environ.get("MANDRAM_TEST_DATA")
    if not folder:
        pytest.skip("MANDRAM_TEST_DATA does not name the folder of public corpora")
    return Path(folder) / name
