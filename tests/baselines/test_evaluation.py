import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from baselines import trainers
from baselines.crew import cross_validate
from baselines.evaluation import EXTRA, Data, Example
from baselines.recipes import MAJORITY
from baselines.suites import presets
from baselines.training import classical
from baselines.training.cleaning import clean
from baselines.training.resampling import resample
from corpus.errors import Refused
from tests.baselines.made_up import data_of, random_words, suite_of

GRID = """
features.words = { kind = "ngrams", best = 40 }
classifiers.logistic-regression = { C = 100 }
classifiers.naive-bayes = {}
classifiers.decision-tree = {}
classifiers.random-forest = { trees = 9 }
classifiers.svm = { C = 10 }
classifiers.knn = { neighbours = 3 }
classifiers.xgboost = { trees = 5 }
[[models]]
features = "words"
classifiers = ["logistic-regression", "naive-bayes", "decision-tree", "random-forest", "svm", "knn", "xgboost"]
"""


@pytest.fixture
def grid(tmp_path):
    return lambda more="": suite_of(tmp_path, GRID + more).models("en")


def test_always_the_majority_has_a_low_macro_f1_and_a_high_weighted_one():
    scores = cross_validate({"": MAJORITY}, data_of("a" * 940 + "b" * 55 + "c" * 5, k=5))[""]
    assert (round(scores.macro_f1, 3), round(scores.weighted_f1, 3), scores.accuracy) == (0.323, 0.911, 0.94)
    assert scores.confusion == [[940, 0, 0], [55, 0, 0], [5, 0, 0]]


@pytest.mark.parametrize(("third", "recall"), [("ca", 1), ("", 0)])
def test_no_label_is_the_commonest_answer_only_if_training_has_such_comments(third, recall):
    data = data_of(["a", "b", "c", third] * 2, folds=[0] * 4 + [1] * 4)
    assert cross_validate({"": MAJORITY}, data)[""].per_class[0].recall == recall


@pytest.mark.parametrize("labels", ["a" * 30 + "b" * 16 + "c" * 16, ["a"] * 20 + ["ab"] * 20 + ["c"] * 20])
def test_every_classifier_learns_with_one_label_or_several(grid, labels):
    scores = cross_validate(grid() | presets()["default"].models("en"), data_of(labels))
    assert scores.pop("majority").macro_f1 < 0.3
    assert {key: each.macro_f1 > 0.6 for key, each in scores.items()} == dict.fromkeys(scores, True)


def test_random_words_stay_at_chance_because_everything_is_fitted_inside_the_fold(grid):
    models = grid('resampling = ["oversampling", "smote"]')
    chosen = {key: models[key] for key in models if key.startswith(("svm", "random-forest", "naive-bayes"))}
    scores = cross_validate(chosen, data_of("a" * 950 + "b" * 50, random_words(1000), k=2))
    assert len(scores) == 6
    assert max(each.macro_f1 for each in scores.values()) == pytest.approx(0.49, abs=0.04)


@pytest.mark.parametrize(
    ("features", "kernel", "steps"),
    [
        ("sizes = [1, 2], min_comments = 3", "rbf", [TfidfVectorizer(ngram_range=(1, 2), min_df=3)]),
        ('weighting = "binary", best = 90', "linear", [CountVectorizer(binary=True), SelectKBest(chi2, k=90)]),
    ],
)
def test_shared_counts_and_kernels_give_what_a_plain_pipeline_gives(tmp_path, features, kernel, steps):
    text = f"""
        features.ngrams = {{ {features} }}
        classifiers.svm = {{ balanced = true, kernel = "{kernel}" }}
        models = [{{ features = "ngrams", classifiers = "svm" }}]"""
    labels, texts = list("aaabbcc" * 40), random_words(280)
    ours = cross_validate(suite_of(tmp_path, text).models("en"), data_of(labels, texts, k=3))["svm+ngrams"]
    plain = make_pipeline(*steps, SVC(kernel=kernel, class_weight="balanced"))
    pairs = list(
        zip(labels, cross_val_predict(plain, texts, labels, cv=PredefinedSplit(np.arange(280) % 3)), strict=True)
    )
    assert ours.confusion == [[pairs.count((true, given)) for given in "abc"] for true in "abc"]


def test_features_are_extracted_once_for_all_classifiers_and_folds(grid, monkeypatch):
    calls, extract = [], trainers.extract
    monkeypatch.setattr(
        trainers, "extract", lambda features, *rest: calls.append(features.kind) or extract(features, *rest)
    )
    assert len(cross_validate(grid("distances = [false, true]"), data_of("aabb" * 3))) == 15
    assert sorted(calls) == ["ngrams", "none"]


def test_distances_are_to_the_training_comments_and_have_a_limit(monkeypatch):
    train, test = classical.as_distances(np.array([[0, 0], [3, 4]]), np.array([[0, 4]]))
    assert (train.tolist(), test.tolist()) == ([[0, 5], [5, 0]], [[4, 3]])
    with pytest.raises(Refused, match="limited to 10,000 training comments; this has 10,001"):
        classical.as_distances(np.zeros((10_001, 1)), test)


def test_smote_copes_with_tiny_classes():
    features, classes = resample("smote", np.arange(12.0)[:, None], np.array([0] * 9 + [1, 1, 2]))
    assert np.bincount(classes).tolist() == [9, 9, 1]
    assert all(9 < value < 10 for value in features[12:, 0])


@pytest.mark.parametrize(
    ("texts", "labels", "folds", "confusion"),
    [
        pytest.param("xxyy", "aabb", [0, 0, 1, 1], [[0, 2], [2, 0]], id="one class in training"),
        pytest.param([" "] * 8, "abbbabbb", [0] * 4 + [4] * 4, [[0, 2], [0, 6]], id="no vocabulary"),
    ],
)
def test_tiny_data(grid, texts, labels, folds, confusion):
    scores = cross_validate(grid(), data_of(labels, list(texts), folds, classes="ab"))
    assert {key: each.confusion for key, each in scores.items()} == dict.fromkeys(scores, confusion)


def test_unscored_and_extra_comments_are_only_trained_on():
    rows = [(("a",), 0, True), (("b",), 0, False), (("a",), 1, True), (None, 1, True), (("b",), EXTRA, True)]
    data = Data(
        [Example(pk, "", labels, fold, pk, scored) for pk, (labels, fold, scored) in enumerate(rows)], "ab", False
    )
    assert (data.folds, data.fold(0).test.tolist(), data.fold(1).test.tolist()) == ([0, 1], [0], [2])
    assert (data.fold(1).train.tolist(), data.fold(1, extra=True).train.tolist()) == ([0, 1], [0, 1, 4])


@pytest.mark.parametrize(
    ("remove", "language", "left"),
    [
        (["masks", "punctuation", "emoji", "stop-words"], "ta-en", "Coro 9 நம் சகோதரிகள் don't la"),
        (["brackets", "stop-words", "case"], "es", "the 9 நம் சகோதரிகள், don't! 🏳️‍🌈 9️⃣"),
        (["masks", "numbers", "emoji"], "", "[Coro] The நம் சகோதரிகள், don't! la"),
    ],
)
def test_cleaning(remove, language, left):
    assert clean(["[USER] [Coro] The 9 நம் சகோதரிகள், don't!\n🏳️‍🌈 la 9️⃣"], remove, language) == [left]
