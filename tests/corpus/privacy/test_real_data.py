import json
import re

import pytest

from corpus.privacy import scrub
from tests.corpus.privacy.marked import thread_of
from tests.data import real


def fields(pattern):
    """Each tab-separated field as a comment, whatever the file's layout."""
    files = sorted(real("corpora").glob(pattern))
    return [field for file in files for field in re.split(r"[\t\n]", file.read_text("utf-8")) if field.strip()]


def test_the_public_cases():
    failed = []
    for line in real("privacy/cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        text, held = scrub(case["text"], thread_of(case["thread_author"]) if "thread_author" in case else None)
        if held or any(gone in text for gone in case["gone"]) or not all(kept in text for kept in case["kept"]):
            failed.append(case["id"])

    assert failed == []


def test_no_contact_number_survives():
    def contact_numbers(texts):
        runs = (re.sub(r"\D", "", run) for text in texts for run in re.findall(r"(?:\d[^\w:,]{0,3}){10,}", text))
        return {digits for digits in runs if len(set(digits)) > 3 and re.search(r"[6-9]\d{9}|^44", digits)}

    comments = fields("homotransphobia/*.tsv")

    assert len(contact_numbers(comments)) >= 20
    assert len(contact_numbers(scrub(comment).text for comment in comments)) == 0


@pytest.mark.parametrize("pattern", ["homotransphobia/*.tsv", "hope/*dev.csv", "homo-mex/track_2*"])
def test_few_comments_are_held(pattern):
    comments = set(fields(pattern))

    assert sum(bool(scrub(comment).held) for comment in comments) < 0.002 * len(comments)
