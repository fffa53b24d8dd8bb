import random
from array import array
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import Refused
from releases.folds import assign_folds, assign_splits, join_groups

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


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
    assert assign_folds(groups, strata, 3, 1) == [1, 1, 2, 2, 0, 0, 0, 1, 0, 1, 2, 2]
    assert assign_folds(groups, strata, 3, 2) != assign_folds(groups, strata, 3, 1)


def test_too_few_groups_or_folds_are_refused():
    with pytest.raises(Refused, match=r"^5 folds need at least 5 comments that are not copies of each other; found 2"):
        assign_folds(groups_of(5, 5), "a" * 10, 5, 0)
    with pytest.raises(Refused, match="At least 2 folds"):
        assign_folds([0, 1], "ab", 1, 0)


def multi_label(number, seed=0):
    rng = random.Random(seed)
    chances = {"a": 0.6, "b": 0.3, "c": 0.1, "d": 0.03, "e": 0.01}
    return ["".join(label for label, chance in chances.items() if rng.random() < chance) for _ in range(number)]


def test_each_of_several_labels_is_even():
    strata = multi_label(1000)
    folds = assign_folds(range(1000), strata, 5, 0, parts=list)
    for label in "abcde":
        counts = spread(folds, [label in each for each in strata], True, 5)
        assert counts[-1] - counts[0] <= 1
    assert sizes(folds) == [200] * 5
    assert assign_folds(range(1000), strata, 5, 0, parts=lambda labels: labels[::-1] * 2) == folds


def test_coarser_classes_are_even_too():
    strata = [(coarse, fine) for fine in range(5) for coarse in "xyzvw"]
    folds = assign_folds(range(25), strata, 5, 0, parts=lambda stratum: [stratum, stratum[0]])
    assert {(coarse, fold) for (coarse, _), fold in zip(strata, folds, strict=True)} == {
        (coarse, fold) for coarse in "xyzvw" for fold in range(5)
    }


def test_thousands_of_different_threads_are_even_in_folds_and_splits():
    rng = random.Random(0)
    groups = array("q", (int(3000 * rng.random() ** 2) for _ in range(20_000)))
    strata = rng.choices(range(10), [1 + stratum**2 for stratum in range(10)], k=20_000)
    folds, splits = assign_folds(groups, strata, 5, 0), assign_splits(groups, strata, (80, 10, 10), 0)
    for stratum, size in Counter(strata).items():
        assert spread(folds, strata, stratum, 5) == pytest.approx([size / 5] * 5, abs=2)
        assert spread(splits, strata, stratum, 3) == pytest.approx([size / 10, size / 10, size * 0.8], abs=2)


@quick
@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from("aab"), st.none() | st.integers(0, 3)), max_size=30),
    st.integers(2, 4),
)
def test_earlier_items_move_only_to_join_their_group_or_to_fill_a_fold(items, k):
    items += [(group, "a", 0) for group in range(k)]
    groups, strata, earlier = zip(*items, strict=True)
    folds = assign_folds(groups, strata, k, 0, earlier)
    fold_of = dict(zip(groups, folds, strict=True))
    assert [fold_of[group] for group in groups] == folds
    assert set(folds) == set(range(k))

    were = {group: [fold for other, _, fold in items if other == group and fold in range(k)] for group in fold_of}
    homes = {group: max(range(k), key=before.count) for group, before in were.items() if before}
    unfillable = k - len(set(homes.values())) - (len(were) - len(homes))
    assert sum(fold_of[group] != home for group, home in homes.items()) == max(unfillable, 0)


def test_when_a_copy_joins_two_groups_the_smaller_moves():
    assert assign_folds([7, 7, 7, 7, 8, 9], "aaaaaa", 2, 0, [1, 1, 0, None, 0, 1]) == [1, 1, 1, 1, 0, 1]


def test_the_smallest_group_moves_to_a_fold_that_would_be_empty():
    assert assign_folds(groups_of(3, 2, 4, 1), "a" * 10, 3, 0, [0] * 9 + [1]) == [0, 0, 0, 2, 2, 0, 0, 0, 0, 1]


def test_new_items_even_out_what_is_pinned():
    strata, earlier = "a" * 10 + "b" * 5 + "a" * 20 + "b" * 10, [0] * 10 + [1] * 5 + [None] * 30
    folds = assign_folds(range(45), strata, 3, 0, earlier)
    assert folds[:15] == earlier[:15]
    assert [spread(folds, strata, stratum, 3) for stratum in "ab"] == [[10] * 3, [5] * 3]


@pytest.mark.parametrize("shares", [(80, 10, 10), (70, 0, 30), (0, 1, 3), (100, 0, 0), (3331, 1, 1668)])
def test_splits_follow_their_shares_in_every_stratum(shares):
    strata = "a" * 4000 + "b" * 1000
    counts = Counter(zip(strata, assign_splits(range(5000), strata, shares, 0), strict=True))
    for stratum, size in Counter(strata).items():
        expected = [size * share / sum(shares) for share in shares]
        assert [counts[stratum, split] for split in range(3)] == pytest.approx(expected, abs=1)
        assert [counts[stratum, split] > 0 for split in range(3)] == [share > 0 for share in shares]


@pytest.mark.parametrize(("number", "reached"), [(0, []), (1, [0]), (2, [0, 2]), (3, [0, 1, 2]), (4, [0, 0, 1, 2])])
@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("others", [0, 200])
def test_few_groups_reach_train_then_test_then_dev(number, reached, copies, others):
    groups, strata = groups_of(*[copies] * number, *[1] * others), "r" * copies * number + "c" * others
    assert sorted(assign_splits(groups, strata, (80, 10, 10), 0)[: number * copies : copies]) == reached


def test_every_split_gets_its_share_of_large_groups():
    splits = assign_splits(groups_of(*[5] * 100, *[1] * 500), "a" * 1000, (80, 10, 10), 0)
    assert sizes(splits[:500]) == sizes(splits[500:]) == [50, 50, 400]


def test_splits_are_kept_and_do_not_follow_the_folds():
    splits = assign_splits(range(200), "a" * 200, (80, 10, 10), 0)
    folds = assign_folds(range(200), "a" * 200, 5, 0)
    assert len({fold for fold, split in zip(folds, splits, strict=True) if split == 2}) == 5
    later = assign_splits(range(300), "a" * 300, (80, 10, 10), 1, splits + [None] * 100)
    assert later[:200] == splits
    assert sizes(later) == [30, 30, 240]


@pytest.mark.parametrize("shares", [(), (0, 0, 0), (90, -10, 20)])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(Refused, match="share"):
        assign_splits([0, 1], "ab", shares, 0)


@quick
@given(st.lists(st.tuples(st.integers(-5, 30), st.integers(0, 20), st.integers(0, 40)), max_size=25))
def test_joined_groups_are_the_connected_items(items):
    expected = [first for first, _, _ in items]
    for _ in items:
        expected = [
            min(
                lowest
                for lowest, other in zip(expected, items, strict=True)
                if any(map(int.__eq__, item, other, strict=True))
            )
            for item in items
        ]
    assert join_groups(*([item[at] for item in items] for at in range(3))) == expected
