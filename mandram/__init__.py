from pathlib import Path

__version__ = "0.1.0"

PACKAGE = Path(__file__).resolve().parent
# A wheel has the pages inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
