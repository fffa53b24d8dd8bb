import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Logs where an exception arose but not its message, which may quote a comment."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")
