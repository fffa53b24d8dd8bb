"""Groups of exact and near copies.

A fingerprint is an 8-byte hash of a comment's letters, which finds exact copies, then a sketch of its words: their
smallest 16-bit hashes, in order. MinHash over the sketches proposes near copies, and each pair is then checked.
Fingerprints are stored, so a change to how they are made needs a migration.
"""

import re
from collections.abc import Iterable
from hashlib import blake2b
from struct import Struct
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from corpus.words import MASK, Worded

Positions = NDArray[np.intp]
Sketches = NDArray[np.uint16]

# Shares of two comments' combined words that both must have: to be rewordings, and to be a group's member and first.
REWORDING_OVERLAP = 0.7
GROUP_OVERLAP = 0.4
# In anything shorter, one word changes what is said.
MIN_SHARED_WORDS = 4

_SKETCH_WORDS = 24
_EMPTY = 0xFFFF
_RECORD = np.dtype([("letters", "<u8"), ("sketch", "<u2", _SKETCH_WORDS)])
_PACK = [Struct(f"<{size}H").pack for size in range(_SKETCH_WORDS + 1)]
_BANDS = 20
_HASHES_PER_BAND = 4
_CHUNK = 16_384

# Kana and Chinese characters in UTF-8. They are written without spaces, so each counts as a word.
_UNSPACED = re.compile(rb"[\xe3-\xe9]..|[^\xe3-\xe9 ]+")
_UNSPACED_START = re.compile(rb"[\xe3-\xe9]")


def fingerprint(text: Worded) -> bytes:
    """8 to 56 bytes that stand for the text in `group`."""
    _, folded, words = text
    letters = b"".join(words)
    if not letters:
        symbols = set(MASK.sub("", folded)) - {" "}
        emoji = {symbol for symbol in symbols if not symbol.isascii()}
        letters = ("".join(sorted(emoji or symbols)) or folded).encode(errors="replace")
    elif not letters.isascii() and _UNSPACED_START.search(letters):
        words = _UNSPACED.findall(b" ".join(words))
    exact = blake2b(letters, digest_size=8).digest()
    sketch = sorted({crc32(word) % _EMPTY for word in words})[:_SKETCH_WORDS]
    return exact + _PACK[len(sketch)](*sketch) if len(sketch) >= MIN_SHARED_WORDS else exact


def group(fingerprints: Iterable[bytes], rewordings: bool = False) -> Positions:
    """For each position, the position of the first member of its group.

    Near copies differ by one added word. `rewordings` also joins comments that merely share most of their words.
    """
    return group_packed(pack(fingerprints), rewordings)


def pack(fingerprints: Iterable[bytes]) -> bytearray:
    """One buffer, which is far cheaper to hold or to send to another process than a million small ones."""
    padded = bytearray()
    for one in fingerprints:
        padded += bytes(one).ljust(_RECORD.itemsize, b"\xff")
    return padded


def group_packed(padded: bytearray, rewordings: bool = False) -> Positions:
    records = np.frombuffer(padded, _RECORD)
    first = _first_equal(records["letters"])
    compared = np.flatnonzero((first == np.arange(len(first))) & (records["sketch"][:, 0] != _EMPTY))
    sketches = records["sketch"][compared]
    del records, padded

    leaders = np.arange(len(sketches))
    for band in range(_BANDS):
        earlier, later = _candidates(_band_keys(sketches, band))
        apart = leaders[earlier] != leaders[later]
        earlier, later = earlier[apart], later[apart]
        copies = _overlapping(sketches, earlier, later, REWORDING_OVERLAP, _SKETCH_WORDS if rewordings else 1)
        if rewordings:
            _merge(sketches, leaders, earlier[copies], later[copies])
        else:
            link(leaders, earlier[copies], later[copies])
    first[compared] = compared[leaders]
    return first[first]


def _first_equal(keys: NDArray[np.uint64]) -> Positions:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def _band_keys(sketches: Sketches, band: int) -> NDArray[np.uint64]:
    """A key that two sketches are likely to share only if most of their words are the same."""
    seeds = np.frombuffer(blake2b(bytes([band]), digest_size=4 * _HASHES_PER_BAND).digest(), "<u2").reshape(-1, 2)
    keys = np.zeros(len(sketches), np.uint64)
    for start in range(0, len(sketches), _CHUNK):
        words = np.ascontiguousarray(sketches[start : start + _CHUNK].T)
        empty = (words == _EMPTY) * np.uint16(_EMPTY)
        key = keys[start : start + _CHUNK]
        for flip, factor in seeds:
            key <<= 16
            key |= ((words ^ flip) * (factor | 1) | empty).min(axis=0)
    return keys


def _candidates(keys: NDArray[np.uint64]) -> tuple[Positions, Positions]:
    """Pairs each position with the first and the previous one that have its key: all pairs would be quadratic."""
    # With the position in the low bits, a plain sort does the work of a stable argsort several times faster.
    bits = np.uint64(len(keys).bit_length())
    packed = (keys * np.uint64(0x9E3779B97F4A7C15)) >> bits << bits | np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    order = (packed & ((1 << bits) - 1)).astype(np.intp)
    packed >>= bits
    repeats = np.flatnonzero(packed[1:] == packed[:-1]) + 1
    second = np.diff(repeats, prepend=-1) > 1
    heads = np.maximum.accumulate(np.where(second, repeats - 1, 0))
    return order[np.concatenate([heads, repeats[~second] - 1])], order[np.concatenate([repeats, repeats[~second]])]


def _overlapping(
    sketches: Sketches, left: Positions, right: Positions, share: float, most_unshared: int = _SKETCH_WORDS
) -> NDArray[np.bool_]:
    result = np.empty(len(left), np.bool_)
    for start in range(0, len(left), _CHUNK):
        part = slice(start, start + _CHUNK)
        one, other = sketches[left[part]], sketches[right[part]]
        words = np.sort(np.hstack([one, other]), axis=1)
        # A full sketch says nothing about hashes above its last.
        known = words < np.minimum(one[:, -1:], other[:, -1:])
        shared = ((words[:, 1:] == words[:, :-1]) & known[:, 1:]).sum(axis=1, dtype=np.uint8)
        combined = known.sum(axis=1, dtype=np.uint8) - shared
        result[part] = (
            (shared >= MIN_SHARED_WORDS) & (shared >= share * combined) & (combined - shared <= most_unshared)
        )
    return result


def link(leaders: Positions, one: Positions, other: Positions) -> None:
    """Joins the groups of every pair, so that two near copies are never apart, whatever came before them."""
    while (apart := leaders[one] != leaders[other]).any():
        one, other = leaders[one[apart]], leaders[other[apart]]
        np.minimum.at(leaders, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(leaders, above := leaders[leaders]):
            leaders[:] = above


def _merge(sketches: Sketches, leaders: Positions, earlier: Positions, later: Positions) -> None:
    """Joins the groups of each pair, unless that would put a comment under a leader that it does not resemble."""
    everyone = np.arange(len(leaders))
    # Groups whose target is itself moving wait a turn. Few need more than these, and later bands find them again.
    for _ in range(3):
        one, other = leaders[earlier], leaders[later]
        apart = one != other
        if not apart.any():
            return
        targets = everyone.copy()
        np.minimum.at(targets, np.maximum(one, other), np.minimum(one, other))
        moving = (targets != everyone) & (targets[targets] == targets)
        members = np.flatnonzero(moving[leaders])
        alike = _overlapping(sketches, members, targets[leaders[members]], GROUP_OVERLAP)
        tried = moving[np.maximum(one, other)] & (targets[np.maximum(one, other)] == np.minimum(one, other))
        moving[leaders[members[~alike]]] = False
        members = members[moving[leaders[members]]]
        leaders[members] = targets[leaders[members]]
        earlier, later = earlier[apart & ~tried], later[apart & ~tried]
