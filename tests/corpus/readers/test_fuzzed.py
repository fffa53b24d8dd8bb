"""What fuzzing has found, and a short seeded run of it."""

import json
import zipfile
from random import Random

import pytest

from corpus.errors import Refused
from tests import fuzzing
from tests.corpus.readers.reading import pick, read, zipped
from tests.fuzzing import RELEASE, check_comment, check_file, mangled_file, open_document

LONG_NUMBER = "9" * 5000


def test_mangled_files_give_rows_or_a_refusal():
    random = Random(0)
    gave_rows = [check_file(*mangled_file(random.choice(fuzzing.FILES), random)) for _ in range(600)]
    assert 150 < sum(gave_rows) < 450


@pytest.mark.parametrize("piece", fuzzing.PIECES, ids=ascii)
def test_a_comment_with_a_long_run_is_scrubbed_once_and_for_all(piece):
    check_comment(f"call 98400 {piece * 1000} 54321, I am {piece * 1000}Ana", piece)


@pytest.mark.parametrize(
    "content",
    [
        f"text,a1,a{LONG_NUMBER}\nso glad,hope,hope\n",
        json.dumps([{"text": "so glad", f"la{LONG_NUMBER * 200}bel": "hope", f"a ({'b' * 10**6}": 1}]),
        "text,label\nso glad,\"['\\0', '\\ud800']\"\n",
        f"text,label\nso glad,[{'-' * 1900}1]\n",
        zipped(RELEASE | {"manifest.json": json.dumps({"mandram": "1", "project": "\0\ud800"})}),
        json.dumps({"id": "v", "extractor": "vimeo", "comments": [{"html": f"&#{LONG_NUMBER}"}, {"html": "hi"}]}),
    ],
    ids=["a long number in a name", "huge names", "escapes in a list", "a deep list", "a manifest", "a long entity"],
)
def test_odd_values_still_give_rows_that_can_be_stored(content):
    assert check_file(content, "a.csv", {})


def test_deep_nesting_after_a_fault_is_refused():
    with pytest.raises(Refused, match="not valid JSON"):
        read('{"text": "so glad", "fold"' + "[" * 8000)


def test_a_damaged_bzip2_member_is_refused():
    with pytest.raises(Refused, match="damaged"):
        read(fuzzing.squeezed(b"text\nso glad\n", zipfile.ZIP_BZIP2).replace(b"BZh", b"BZx"))


def test_an_open_document_sheet_may_repeat_empty_cells_but_not_fill_the_memory():
    def sheet(cell):
        cells = f'<table:table-cell table:number-columns-repeated="90" {cell}></table:table-cell>'
        rows = f'<table:table-row table:number-rows-repeated="1000000">{cells}</table:table-row>'
        return open_document((fuzzing.CELLS + rows).encode())

    assert pick(read(sheet("")), "text") == ["so glad"]
    with pytest.raises(Refused, match="spans more than"):
        read(sheet('office:value-type="float" office:value="1"'))
