"""Pretrained word vectors, from a file or the hub. Only the words that the comments use are read into memory."""

import gzip
import mmap
import struct
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
lazy from huggingface_hub import hf_hub_download

from baselines.recipes import short_name
from baselines.tokens import tokenize
from baselines.training.extras import lacking
from corpus.errors import Refused

Vectors = dict[str, NDArray[np.float32]]

FASTTEXT_MAGIC = struct.pack("<i", 793712314)
# Mark, version, twelve settings and a threshold; then the dictionary's entries, words, labels, tokens and prunings.
FASTTEXT_HEAD = struct.Struct("<14id3i2q")
DAMAGED = (ValueError, KeyError, EOFError, struct.error, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error)


def average(texts: Sequence[str], name: str) -> NDArray[np.float32]:
    """The mean of each text's known words, or zeros if it has none."""
    comments = [tokenize(text) for text in texts]
    vectors = load_vectors(name, {word for comment in comments for word in comment})
    if not vectors:
        raise Refused(f"The word vectors {short_name(name)} have none of the words in these comments.")
    means = np.zeros((len(texts), len(next(iter(vectors.values())))), np.float32)
    for row, comment in enumerate(comments):
        if known := [vectors[word] for word in comment if word in vectors]:
            means[row] = np.mean(known, axis=0)
    return means


def load_vectors(name: str, words: Collection[str]) -> Vectors:
    path, member = _locate(name)
    try:
        with path.open("rb") as file:
            head = file.read(4)
            file.seek(0)
            if head == FASTTEXT_MAGIC:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                    return _read_fasttext(content, words)
            if head.startswith(b"PK"):
                with zipfile.ZipFile(file) as archive:
                    [chosen] = [member] if member else archive.namelist()
                    return _read_text(archive.open(chosen), words)
            return _read_text(gzip.open(file) if head.startswith(b"\x1f\x8b") else file, words)
    except DAMAGED:
        raise Refused(
            f"{short_name(name)} is not word vectors: give a fastText .bin, or text with a word and its numbers on "
            "each line, which may be in a .gz or named inside a .zip."
        ) from None


def _locate(name: str) -> tuple[Path, str]:
    """`name` is a path or owner/repository[/file], and may go on to name a member of a zip."""
    outer, suffix, member = name.partition(".zip/")
    path = Path(outer + suffix.rstrip("/"))
    if path.is_absolute():
        if not path.is_file():
            raise Refused(f"The word vectors {short_name(name)} are not a file on the machine that trains.")
        return path, member
    if reason := lacking(["huggingface_hub"]):
        raise Refused(reason)
    try:
        return Path(hf_hub_download("/".join(path.parts[:2]), "/".join(path.parts[2:]) or "model.bin")), member
    except Exception as error:  # Its errors for a missing repository, file or network have no common base.
        raise Refused(
            f"The word vectors {name} could not be downloaded; name a file, or a Hugging Face repository that this "
            "machine can reach."
        ) from error


def _read_text(lines: Iterable[bytes], words: Collection[str]) -> Vectors:
    """GloVe's format, and that of word2vec and fastText's .vec, which put two counts first."""
    wanted = {word.encode(): word for word in words}
    vectors: Vectors = {}
    size = 0
    for number, line in enumerate(lines):
        word, _, rest = line.partition(b" ")
        if not number and word.isdigit() and rest.strip().isdigit():
            continue
        size = size or len(np.array(rest.split(), np.float32))
        if not size:
            raise ValueError("no numbers")
        # Some of GloVe's words have spaces in them.
        if word in wanted and len(numbers := rest.split()) == size:
            vectors[wanted.pop(word)] = np.nan_to_num(np.array(numbers, np.float32))
    return vectors


def _read_fasttext(content: mmap.mmap, words: Collection[str]) -> Vectors:
    """The libraries that read this format load all of it, and a published model has 7 GB."""
    head = FASTTEXT_HEAD.unpack_from(content)
    (buckets, shortest, longest), (entries, known, _, _, prunings) = head[10:13], head[15:]
    wanted = {word.encode(): word for word in words}
    row_of, at = {}, FASTTEXT_HEAD.size
    for row in range(entries):
        end = content.find(b"\0", at)
        if end < 0:
            raise ValueError("cut short")
        if row < known and content[at:end] in wanted:
            row_of[wanted[content[at:end]]] = row
        at = end + 10  # The word's end, count and type.
    quantised, _, size = struct.unpack_from("<?2q", content, at)
    if quantised or prunings > 0:
        raise ValueError("quantised")

    def vector(row: int) -> NDArray[np.float32]:
        start = at + 17 + 4 * size * row
        return np.frombuffer(content[start : start + 4 * size], "<f4", size)

    vectors = {}
    for word in words:
        rows = [known + _fnv(piece) % buckets for piece in _pieces(word, shortest, longest)] if buckets else []
        if rows := rows + ([row_of[word]] if word in row_of else []):
            vectors[word] = np.mean([vector(row) for row in rows], axis=0)
    return vectors


def _pieces(word: str, shortest: int, longest: int) -> Iterator[str]:
    marked = f"<{word}>"
    for size in range(max(shortest, 1), longest + 1):
        inner = size == 1  # A mark alone is no piece.
        yield from (marked[at : at + size] for at in range(inner, len(marked) - size + 1 - inner))


def _fnv(piece: str) -> int:
    """fastText's hash, which reads each byte as signed."""
    value = 2166136261
    for byte in piece.encode():
        value = (value ^ (byte if byte < 128 else byte | 0xFFFFFF00)) * 16777619 & 0xFFFFFFFF
    return value
