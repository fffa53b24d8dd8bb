import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import Refused
from releases.folds import assign_folds

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def spread(folds, strata, stratum, k):
    counts = Counter(fold for fold, other in zip(folds, strata, strict=True) if other == stratum)
    return sorted(counts[fold] for fold in range(k))


def sizes(folds):
    return sorted(Counter(folds).values())


def groups_of(*group_sizes):
    return [group for group, size in enumerate(group_sizes) for _ in range(size)]


@quick
@given(
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from("aaabbc")), max_size=60), st.integers(2, 6), st.integers()
)
def test_groups_stay_whole_and_no_fold_is_empty(items, k, seed):
    groups, strata = [group for group, _ in items], [stratum for _, stratum in items]
    if len(set(groups)) < k:
        with pytest.raises(Refused):
            assign_folds(groups, strata, k, seed)
        return
    folds = assign_folds(groups, strata, k, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(k))


@quick
@given(st.lists(st.sampled_from("aaaabbcde"), min_size=6, max_size=80), st.integers(2, 6), st.integers())
def test_without_copies_strata_and_sizes_differ_by_one_at_most(strata, k, seed):
    folds = assign_folds(range(len(strata)), strata, k, seed)
    for counts in [sizes(folds), *(spread(folds, strata, stratum, k) for stratum in set(strata))]:
        assert counts[-1] - counts[0] <= 1


def test_a_class_with_two_members_lands_in_two_folds():
    strata = [("ta", "common")] * 98 + [("ta", "rare")] * 2
    folds = assign_folds(range(100), strata, 5, 0)
    assert spread(folds, strata, ("ta", "rare"), 5) == [0, 0, 0, 1, 1]
    assert sizes(folds) == [20] * 5


def test_single_comments_fill_in_around_a_large_group():
    assert sizes(assign_folds(groups_of(*[1] * 40, 10), "a" * 50, 5, 0)) == [10] * 5


def test_groups_are_swapped_where_largest_first_leaves_folds_uneven():
    assert sizes(assign_folds(groups_of(3, 3, 2, 2, 2), "a" * 12, 2, 0)) == [6, 6]


def test_a_rare_stratum_is_evened_before_a_common_one():
    # The common stratum is even only if both rare comments share a fold.
    strata = "rccc" + "rccc" + "cccccc"
    folds = assign_folds(groups_of(4, 4, 6), strata, 2, 0)
    assert spread(folds, strata, "r", 2) == [1, 1]


def test_threads_of_mixed_labels_are_spread_evenly():
    rng = random.Random(0)
    groups = [rng.randrange(1500) for _ in range(5000)]
    strata = list("a" * 4000 + "b" * 900 + "c" * 90 + "d" * 10)
    folds = assign_folds(groups, strata, 5, 0)
    assert [spread(folds, strata, stratum, 5) for stratum in "abcd"] == [[800] * 5, [180] * 5, [18] * 5, [2] * 5]


def test_the_seed_alone_decides_the_result():
    groups, strata = groups_of(2, 1, 1, 3, 1, 1, 1, 2), "aababbaaabab"
    assert assign_folds(groups, strata, 3, 1) == [1, 1, 2, 1, 0, 0, 0, 2, 0, 1, 2, 2]
    assert assign_folds(groups, strata, 3, 2) != assign_folds(groups, strata, 3, 1)


def test_too_few_groups_or_folds_are_refused():
    with pytest.raises(Refused, match=r"^5 folds need at least 5 comments that are not copies of each other; found 2"):
        assign_folds(groups_of(5, 5), "a" * 10, 5, 0)
    with pytest.raises(Refused, match="At least 2 folds"):
        assign_folds([0, 1], "ab", 1, 0)
