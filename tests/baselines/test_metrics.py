import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from baselines.metrics import ClassScores, score
from baselines.significance import compare, holm


def tally(truth, predicted):
    return Counter(zip(map(tuple, truth), map(tuple, predicted), strict=True))


@pytest.mark.parametrize("choices", [["a", "a", "b", "c"], ["a", "ab", "bc", "c", ""]])
def test_scores_equal_scikit_learns(choices):
    truth, predicted = (random.Random(seed).choices(choices, k=200) for seed in (1, 2))
    scores = score([tally(truth[:90], predicted[:90]), tally(truth[90:], predicted[90:])], "abc", "ab" in choices)
    matrices = [np.array([[key in keys for key in "abc"] for keys in each]) for each in (truth, predicted)]
    for average in ("macro", "weighted"):
        ours = [getattr(scores, f"{average}_{name}") for name in ("precision", "recall", "f1")]
        assert ours == pytest.approx(metrics.precision_recall_fscore_support(*matrices, average=average)[:3])
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(*matrices))
    second = metrics.f1_score(*(each[90:] for each in matrices), average="weighted")
    assert scores.by_fold["weighted_f1"][1] == pytest.approx(second)
    assert scores.confusion == (None if "ab" in choices else metrics.confusion_matrix(truth, predicted).tolist())


def test_a_class_with_two_members_is_named_and_counts_in_every_fold():
    scores = score([tally(keys, keys) for keys in ("aab", "aab", "aa", "aa", "aa")], "abc", False)
    assert (scores.rare_classes, scores.macro_f1) == (["b"], 1)
    assert scores.by_fold["macro_f1"] == [1, 1, 0.5, 0.5, 0.5]
    assert scores.per_class[2] == ClassScores("c", 0, 0, 0, 0)


def test_the_corrected_test_decides():
    best, other = [0.53, 0.51, 0.54, 0.5, 0.53], [0.5] * 5
    [found] = compare(best, [other])
    assert [round(p, 3) for p in found.p_values] == [0.040, 0.117, 0.117]
    assert found.paired == pytest.approx(stats.ttest_rel(best, other).pvalue)
    assert not found.significant


def test_holm_allows_for_the_number_of_models():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    same, always_worse = compare([0.75, 0.5], [[0.75, 0.5], [0.5, 0.25]])
    assert (same.p_values, always_worse.significant) == ((1, 1, 1), True)
