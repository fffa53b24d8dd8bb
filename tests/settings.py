"""The product's settings, in a throwaway home on SQLite and the embedded broker."""

import atexit
import os
import shutil
import tempfile

from mandram.home import SHARED_VARIABLES

os.environ["MANDRAM_HOME"] = tempfile.mkdtemp(prefix="mandram-tests-")
atexit.register(shutil.rmtree, os.environ["MANDRAM_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "MANDRAM_URL", "MANDRAM_HOSTS", "MANDRAM_DEMO", *SHARED_VARIABLES):
    os.environ.pop(name, None)
# Starting trainers takes longer than training on a few rows. A real installation in a test still has them.
os.environ["MANDRAM_TRAINERS"] = "0"

from mandram.settings import *  # noqa: E402, F403
from mandram.settings import DATABASES, HOME  # noqa: E402

DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
POSTGRES = ""
