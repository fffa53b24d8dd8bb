import json
import tarfile
from pathlib import Path

import pytest

from tests import homes
from tests.study import HD, scrape

VERSIONS = sorted(path.parent for path in Path(homes.__file__).parent.glob("*/backup.zip"))


def unpack_home(kept, install):
    with tarfile.open(kept / "home.tar.xz") as archive:
        archive.extractall(install.home.parent, filter="data")


def check_study(install):
    install.json("release", "study", "--folds", 2, "--out", "out")
    rows = [json.loads(line) for line in (install.home.parent / "out/data.jsonl").read_text().splitlines()]
    labels = {row["text"]: row["label_7"] for row in rows}
    assert (len(labels), labels["people like that should stay quiet"]) == (8, HD)
    assert {"well said [NAME], ring me on [PHONE]", "அனைவரும் சமம் 🌈"} < set(labels)
    assert install.query("SELECT COUNT(*) FROM annotation_vote") == [(27,)]
    assert install.query("SELECT reason FROM adjudication_decision") == [("It tells them to be silent.",)]
    assert install.query("SELECT COUNT(*) FROM releases_releaseitem GROUP BY release_id")[0] == (8,)
    assert (install.home / "notes/mine.txt").read_text() == "a file of my own"

    # The keys still recognise a comment and an erased author.
    again = scrape(("t", "Oriel Vantry", "the same id"), ("y", "Sorrel Wick", "back again"), ("z", "", "a new one"))
    (install.home.parent / "again.json").write_text(again)
    report = install.json("import", "study", "again.json")
    assert (report["repeated"], report["skipped"], report["imported"]) == (1, 1, 1)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kept", VERSIONS, ids=lambda path: path.name)
def test_an_earlier_versions_home_opens(install, kept):
    unpack_home(kept, install)
    check_study(install)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kept", VERSIONS, ids=lambda path: path.name)
def test_an_earlier_versions_backup_restores_into_an_empty_home(install, kept):
    restored = install.json("restore", kept / "backup.zip")
    assert (restored["projects"], restored["erased_again"], restored["set_aside"]) == (["study"], 0, None)
    assert restored["without_ledger"]
    check_study(install)
