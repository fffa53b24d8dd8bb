"""Makes a small study in a new home, and keeps the home and a backup of it.

The comments and the votes are made up, and the keys protect nothing.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from mandram import __version__
from mandram.home import SHARED_VARIABLES


def make_study():
    from adjudication import sessions
    from mandram import curation
    from tests.study import HD, HOPE, NONE, Study, scrape

    study = Study()
    study.load(
        scrape(
            ("t", "Oriel Vantry", "we all deserve the same respect"),
            ("t.1", "Quillon Marsh", "well said oriel vantry, ring me on 9840054321"),
            ("u", "Tamsin Orlow", "அனைவரும் சமம் 🌈"),
            ("v", "Quillon Marsh", "people like that should stay quiet"),
            ("w", "Sorrel Wick", "a comment that its author took back"),
            *((f"x{number}", "", text) for number, text in enumerate(["nice song", "who is here", "first", "so long"])),
        )
    )
    for person, disputed in zip(study.annotators(), [HD, HD, NONE], strict=True):
        person.label_all(lambda text, vote=disputed: vote if "quiet" in text else HOPE if len(text) > 12 else NONE)
    sessions.decide(study.session(), 0, study.owner.member, [HD], "It tells them to be silent.")
    curation.erase(study.project, curation.plan_erasure(study.project, names=["Sorrel Wick"]))
    study.finish_jobs()
    study.freeze()


def main(kept):
    from django.db import connection
    from django.test.utils import setup_test_environment

    from mandram.startup import start_django

    start_django()
    setup_test_environment()
    make_study()
    connection.close()
    home = Path(os.environ["MANDRAM_HOME"])
    (home / "notes").mkdir()
    (home / "notes/mine.txt").write_text("a file of my own")
    kept.mkdir(exist_ok=True)
    subprocess.run([sys.executable, "-m", "mandram", "backup", kept / "backup.zip", "--replace"], check=True)
    with tarfile.open(kept / "home.tar.xz", "w:xz") as archive:
        archive.add(home, "home")
    print(f"Wrote {kept}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in ("DATABASE_URL", "REDIS_URL", "MANDRAM_URL", "DJANGO_SETTINGS_MODULE", *SHARED_VARIABLES):
            os.environ.pop(name, None)
        os.environ["MANDRAM_HOME"] = folder
        main(Path(__file__).with_name(__version__))
