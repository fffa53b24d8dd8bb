"""Reads many rows as arrays of numbers, which take a small part of the memory that objects would."""

from array import array
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from corpus.sql import CHUNK

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Codes(dict[Any, int]):
    """Numbers each distinct value as it is first seen."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


def read_columns(
    rows: QuerySet[Any], numbers: tuple[str, ...], others: tuple[str, ...]
) -> tuple[Ints, Ints, list[Any]]:
    """An array for each of `numbers`, an array of codes for the other fields together, and what each code means."""
    values, coded, codes, cut = array("q"), array("q"), Codes(), len(numbers)
    for row in rows.values_list(*numbers, *others).iterator(CHUNK * 5):
        values.extend(row[:cut])
        coded.append(codes[row[cut:]])
    return np.frombuffer(values, np.int64).reshape(-1, cut).T, np.frombuffer(coded, np.int64), list(codes)


def where(codes: Ints, tests: Iterable[object]) -> Flags:
    return np.array([bool(each) for each in tests], np.bool_)[codes]
