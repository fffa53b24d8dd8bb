import csv
from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics import masi_distance
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

from annotation.agreement.alpha import Table, cohen, measure
from annotation.agreement.metrics import MASI, in_tree, masi, on_scale
from annotation.taxonomy import presets
from benchmarks.intervals import coverage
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
    alpha = of(*items, metric=MASI).alpha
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


@pytest.mark.parametrize(("name", "alpha"), [("nominal", 0.7434), ("ordinal", 0.8154), ("interval", 0.8491)])
def test_krippendorffs_own_example(name, alpha):
    with real("votes/krippendorff-2011.csv").open(newline="") as file:
        items = [row[1:] for row in list(csv.reader(file))[1:]]
    assert round(of(*items, **({} if name == "nominal" else {"metric": on_scale(name, float)})).alpha, 4) == alpha


@given(tables(["-2", "1", "3", "10"]), st.sampled_from(["ordinal", "interval"]))
def test_scales_equal_the_krippendorff_package(items, name):
    alpha = of(*items, metric=on_scale(name, float), interval=False).alpha
    assume(alpha is not None)
    matrix = np.array([[float(vote or "nan") for vote in item] for item in items]).T
    assert alpha == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=name))
    if name == "interval":
        assert alpha == pytest.approx(AnnotationTask(triples(items, float), lambda a, b: (a - b) ** 2).alpha())


TREE = in_tree(presets()["homotransphobia"])


@given(tables(["homophobic-derogation", "homophobic-threatening", "hope-speech", "counter-speech"]))
def test_the_tree_metric_gives_half_credit_for_the_branch(items):
    alpha = of(*items, metric=TREE, interval=False).alpha
    assume(alpha is not None)

    def distance(a, b):
        return 0 if a == b else 0.5 if ("homo" in a) == ("homo" in b) else 1

    assert alpha == pytest.approx(AnnotationTask(triples(items, str), distance).alpha())


@given(st.lists(st.text("abc", min_size=3, max_size=3), min_size=2, max_size=25))
def test_the_kappas_equal_nltk_and_scikit_learn(items):
    first, second = [item[0] for item in items], [item[1] for item in items]
    assume(len({*first, *second}) > 1)
    # nltk calls Fleiss' kappa pi.
    assert of(*items, interval=False).fleiss == pytest.approx(AnnotationTask(triples(items, str)).pi())
    assert cohen(Counter(zip(first, second, strict=True))) == pytest.approx(cohen_kappa_score(first, second))


def test_the_coincidence_matrix():
    assert Table({("a", "a", "b"): 2, ("b", "b"): 1, ("a",): 5}).coincidences().tolist() == [[2, 2], [2, 2]]


def test_the_interval_covers_about_95_percent():
    assert 0.92 <= coverage([0.8, 0.15, 0.05], items=200, trials=300) <= 0.98
