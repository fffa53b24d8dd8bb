import csv
import json
import random
from dataclasses import asdict

import pytest
from sklearn import metrics

from baselines.classifiers import MODELS
from baselines.evaluation import ClassScores, evaluate
from baselines.features import count_ngrams
from corpus.duplicates import fingerprint, group
from corpus.errors import Refused
from corpus.words import fold
from releases.folds import assign_folds
from tests.data import real

CUES = {"a": "mango", "b": "திருவிழா", "c": "🌈"}


def single(model, texts, keys, folds=None, classes="abc"):
    folds = folds or assign_folds(range(len(keys)), keys, 5, 0)
    return evaluate(model, count_ngrams(texts), [(key,) for key in keys], folds, classes, multi_label=False)


def random_words(number):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(500)]
    return [" ".join(rng.choices(words, k=8)) for _ in range(number)]


def test_always_the_majority_has_a_low_macro_f1_and_a_high_weighted_one():
    scores = single("majority", [""] * 1000, "a" * 940 + "b" * 55 + "c" * 5)
    assert (round(scores.macro_f1, 3), round(scores.weighted_f1, 3), scores.accuracy) == (0.323, 0.911, 0.94)
    assert scores.confusion == [[940, 0, 0], [55, 0, 0], [5, 0, 0]]
    assert scores.rare_classes == []


def test_the_default_model_learns_words_and_emoji():
    keys = "a" * 30 + "b" * 10 + "c" * 10
    scores = single("default", [f"see the {CUES[key]}" for key in keys], keys)
    assert scores.confusion == [[30, 0, 0], [0, 10, 0], [0, 0, 10]]
    assert scores.fold_macro_f1 == [1.0] * 5


@pytest.mark.parametrize("rare", [50, 500])
def test_random_words_score_near_chance(rare):
    scores = single("default", random_words(1000), "a" * (1000 - rare) + "b" * rare)
    assert scores.macro_f1 == pytest.approx(0.49, abs=0.04)


def test_scores_are_repeatable_json_and_equal_scikit_learns():
    texts, keys = random_words(200), "a" * 120 + "b" * 50 + "c" * 30
    scores = single("default", texts, keys)
    assert json.loads(json.dumps(asdict(scores), allow_nan=False)) == asdict(single("default", texts, keys))

    pairs = [(t, p) for t, row in enumerate(scores.confusion) for p, count in enumerate(row) for _ in range(count)]
    truth, predicted = zip(*pairs, strict=True)
    macro = metrics.precision_recall_fscore_support(truth, predicted, average="macro")[:3]
    assert (scores.macro_precision, scores.macro_recall, scores.macro_f1) == pytest.approx(macro)
    assert scores.weighted_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="weighted"))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))


def test_counts_shared_between_subsets_give_the_same_scores():
    texts, keys, folds = random_words(120), "ab" * 20, [0, 1, 2, 3] * 10
    shared = count_ngrams(texts).take(range(0, 120, 3))
    scores = evaluate("default", shared, [(key,) for key in keys], folds, "abc", multi_label=False)
    assert scores == single("default", texts[::3], keys, folds)


def test_a_class_with_two_members_is_named_and_counts_in_every_fold():
    keys = "a" * 20 + "b" * 2
    scores = single("default", [CUES[key] for key in keys], keys)
    assert scores.rare_classes == ["b"]
    assert scores.macro_f1 == 1.0
    assert sorted(scores.fold_macro_f1) == [0.5, 0.5, 0.5, 1.0, 1.0]
    assert scores.per_class[2] == ClassScores("c", 0.0, 0.0, 0.0, 0)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("texts", "keys", "folds", "confusion"),
    [
        pytest.param(["x", "x", "y", "y"], "aabb", [0, 0, 1, 1], [[0, 2], [2, 0]], id="one class in training"),
        pytest.param(["x", "x", "x", "x"], "bbbb", [0, 0, 4, 4], [[0, 0], [0, 4]], id="empty folds"),
        pytest.param([""] * 6, "abbabb", [0, 0, 0, 1, 1, 1], [[0, 2], [0, 4]], id="no vocabulary"),
        pytest.param(["x", "y"], "ab", [3, 3], [[1, 0], [1, 0]], id="nothing to train on"),
    ],
)
def test_tiny_data(model, texts, keys, folds, confusion):
    scores = single(model, texts, keys, folds, classes="ab")
    assert scores.confusion == confusion
    assert len(scores.fold_macro_f1) == len(set(folds))


@pytest.mark.parametrize(("model", "macro_f1", "accuracy"), [("default", 1.0, 1.0), ("majority", 2 / 7, 0.5)])
def test_several_labels_average_over_the_classes_that_occur(model, macro_f1, accuracy):
    labels = [("a",), ("a",), ("a", "b"), ("c",)] * 15
    counts = count_ngrams(" ".join(CUES[key] for key in keys) for keys in labels)
    scores = evaluate(model, counts, labels, [row // 12 for row in range(60)], "abcd", multi_label=True)
    assert (scores.macro_f1, scores.accuracy) == pytest.approx((macro_f1, accuracy))
    assert [row.support for row in scores.per_class] == [45, 15, 15, 0]
    assert scores.confusion is None


@pytest.mark.parametrize(("third", "recall"), [(("c",), 1.0), ((), 0.0)])
def test_no_label_is_predicted_only_if_training_has_such_comments(third, recall):
    labels = [("a",), ("b",), third] * 2
    scores = evaluate("majority", count_ngrams([""] * 6), labels, [0, 0, 0, 1, 1, 1], "abc", multi_label=True)
    assert scores.per_class[0].recall == recall


def test_bad_requests():
    with pytest.raises(Refused, match="no model named forest; choose from majority, default"):
        single("forest", ["x"], "a", [0])
    with pytest.raises(Refused, match="no labelled comments"):
        evaluate("default", count_ngrams([]), [], [], "ab", multi_label=False)
    with pytest.raises(ValueError, match="differ in length"):
        single("default", ["x", "y"], "a", [0])
    with pytest.raises(ValueError, match="exactly one label"):
        evaluate("default", count_ngrams(["x"]), [("a", "b")], [0], "ab", multi_label=False)


# The benchmark also holds hundreds of lightly reworded copies, which help a model unless they share a fold too.
@pytest.mark.parametrize(("rewordings", "macro_f1"), [(False, 0.74), (True, 0.68)])
def test_the_tamil_benchmark_on_grouped_folds(rewordings, macro_f1):
    rows = []
    for split in "train", "dev", "test":
        with real(f"corpora/homotransphobia/tam_3_{split}.tsv").open(encoding="utf-8", newline="") as file:
            rows += list(csv.reader(file, delimiter="\t"))[1:]
    texts, keys = [" ".join(row[1:]).strip() for row in rows], [row[0] for row in rows]
    groups = group((fingerprint(fold(text)) for text in texts), rewordings).tolist()
    folds = assign_folds(groups, keys, 5, 0)
    assert len(texts) == 4161
    assert single("default", texts, keys, folds, sorted(set(keys))).macro_f1 == pytest.approx(macro_f1, abs=0.03)
