import os
import shutil

from mandram.home import SHARED_VARIABLES, home_folder


def use_demo_home(reset: bool) -> None:
    """Points this process and its children away from any real study. Call before Django starts."""
    home = home_folder() / "demo"
    if reset:
        shutil.rmtree(home, ignore_errors=True)
    for name in ("DATABASE_URL", "REDIS_URL", "MANDRAM_URL", "MANDRAM_OIDC_ISSUER", *SHARED_VARIABLES):
        os.environ.pop(name, None)
    os.environ |= {"MANDRAM_HOME": str(home), "MANDRAM_DEMO": "1"}
