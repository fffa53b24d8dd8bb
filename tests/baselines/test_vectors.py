import gzip
import struct
import zipfile

import numpy as np
import pytest

from baselines.training.vectors import average, load_vectors
from corpus.errors import Refused

GLOVE = "sun 1 2\nsun dial 7 7\nமழை 3 6\n".encode()


def fasttext_model(words, buckets):
    """Pieces are three letters long, and each row of the matrix holds its own number."""
    head = struct.pack("<14id", 793712314, 12, 1, 5, 5, 1, 5, 1, 2, 1, buckets, 3, 3, 100, 1e-4)
    entries = b"".join(word.encode() + b"\0" + struct.pack("<qb", 1, 0) for word in words)
    rows = len(words) + buckets
    matrix = struct.pack("<?2q", False, rows, 1) + np.arange(rows, dtype="<f4").tobytes()
    return head + struct.pack("<3i2q", len(words), len(words), 0, 9, -1) + entries + matrix


@pytest.mark.parametrize("name", ["plain.txt", "counted.vec", "packed.vec.gz", "many.zip/b.txt"])
def test_text_formats(tmp_path, name):
    (tmp_path / "plain.txt").write_bytes(GLOVE)
    (tmp_path / "counted.vec").write_bytes(b"3 2\n" + GLOVE.replace(b"\n", b" \r\n"))
    (tmp_path / "packed.vec.gz").write_bytes(gzip.compress(GLOVE))
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        archive.writestr("a.txt", "sun 0 0")
        archive.writestr("b.txt", GLOVE)
    assert average(["Sun மழை unknown", "3 unknown"], str(tmp_path / name)).tolist() == [[2, 4], [0, 0]]


def test_fasttext_builds_unknown_words_from_their_pieces(tmp_path):
    (tmp_path / "model.bin").write_bytes(fasttext_model(["</s>", "sun"], 1000))
    found = load_vectors(str(tmp_path / "model.bin"), ["sun", "மழை"])
    # The fastText library's own figures for this model.
    assert {word: float(vector[0]) for word, vector in found.items()} == pytest.approx({"sun": 310.75, "மழை": 401})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"<html>not found</html>", "is not word vectors"),
        (b"\x80\x04a pickle", "is not word vectors"),
        (fasttext_model(["sun"], 1000)[:-3000], "is not word vectors"),
        (b"moon 1 2", "none of the words"),
        (None, "not a file"),
    ],
    ids=range(5),
)
def test_bad_files(tmp_path, content, reason):
    if content:
        (tmp_path / "v").write_bytes(content)
    with pytest.raises(Refused, match=reason):
        average(["sun"], str(tmp_path / "v"))
