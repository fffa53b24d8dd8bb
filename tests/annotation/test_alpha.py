import csv
from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask

from annotation.agreement.alpha import masi, measure
from tests.data import real


def of(*items, **options):
    return measure(Counter(tuple(sorted(vote for vote in item if vote)) for item in items), **options)


def tables(votes):
    return st.lists(st.lists(st.sampled_from([None, *votes]), min_size=4, max_size=4), min_size=2, max_size=25)


def triples(items, read):
    paired = [item for item in items if sum(map(bool, item)) > 1]
    return [(person, at, read(vote)) for at, item in enumerate(paired) for person, vote in enumerate(item) if vote]


@given(tables("1234"))
def test_it_equals_both_libraries(items):
    alpha = of(*items).alpha
    assume(alpha is not None)
    matrix = np.array([[float(vote or "nan") for vote in item] for item in items]).T
    assert alpha == pytest.approx(krippendorff.alpha(matrix, level_of_measurement="nominal"))
    assert alpha == pytest.approx(AnnotationTask(triples(items, str)).alpha())


@given(tables(["a", "b", "a,b", "b,c", "a,b,c"]))
def test_masi_equals_nltk(items):
    alpha = of(*items, distance=masi).alpha
    assume(alpha is not None)
    sets = triples(items, lambda vote: frozenset(vote.split(",")))
    assert alpha == pytest.approx(AnnotationTask(sets, masi_distance).alpha())


def test_a_missing_vote_is_not_a_label():
    assert of("xx", "yy", "y").alpha == 1


@pytest.mark.parametrize(
    ("items", "why"), [(["xx", "xxx"], "one label"), (["x", "y"], "two people"), ([], "two people")]
)
def test_undefined_says_why(items, why):
    result = of(*items)
    assert result.alpha is result.low is None
    assert why in result.undefined


def test_one_dissent_in_300_votes():
    result = of(*["xxx"] * 99, "xxy")
    assert result.alpha == pytest.approx(0)
    assert (result.raw, result.prevalence) == pytest.approx((298 / 300, 299 / 300))


def test_two_empty_sets_are_the_same():
    assert masi("", "") == 0


def test_the_interval_narrows_with_more_items():
    few, many = (of(*["xxx", "yyy", "xxy", "xxx"] * copies) for copies in (10, 1000))
    assert few.low < many.low < many.alpha < many.high < few.high


def test_krippendorffs_own_example():
    with real("votes/krippendorff-2011.csv").open(newline="") as file:
        assert round(of(*[row[1:] for row in list(csv.reader(file))[1:]]).alpha, 4) == 0.7434
