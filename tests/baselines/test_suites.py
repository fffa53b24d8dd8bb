import pytest

from baselines.estimates import Size, fitting_seconds, in_words
from baselines.recommended import ENCODERS
from baselines.suites import presets
from corpus.errors import Refused
from tests.baselines.made_up import suite_of

PARTS = 'features.ngrams = {}\nfeatures.words = {}\nfeatures.v = { kind = "vectors", vectors = "a/b" }\n'
PARTS += "classifiers.svm = {}\nclassifiers.cnn = {}\nclassifiers.naive-bayes = {}\n[[models]]\n"


def test_the_built_in_suites_and_their_sizes_with_the_majority_class():
    assert {name: len(suite.models("es")) for name, suite in presets().items()} == {
        "default": 2, "default-neural": 3, "chakravarthi-2021": 23, "labtl-2024": 49, "lidoma-2023": 2, "vel-2024": 5,
    }  # fmt: skip
    assert [recipe.modules for recipe in presets()["default"].models("ta").values()] == [set(), set()]
    assert presets()["chakravarthi-2021"].models("ta-en")["rf+fasttext"].name == (
        "Random forest on averaged word vectors from facebook/fasttext-ta-vectors"
    )


def test_the_second_recommended_model_names_the_encoders_that_it_was_made_for():
    recipe = presets()["default-neural"].models("en")["default-neural"]
    assert (recipe.encoders, recipe.name) == (list(ENCODERS), f"Recommended model with {' and '.join(ENCODERS)}")


def test_a_replaced_encoder_is_named_in_both_key_and_name_without_its_folder():
    suite = presets()["labtl-2024"]
    both = suite.overridden("encoder", {"": "/home/someone/tiny"}).models("es")
    assert (len(both), both["svm+tiny"].name) == (43, "SVM on [CLS] embeddings from tiny")
    assert "beto" not in str(both).lower()
    assert {"svm+beto", "svm+other"} <= suite.overridden("encoder", {"robertuito": "an/other"}).models("es").keys()
    with pytest.raises(Refused, match="choose from glove, fasttext"):
        suite.overridden("vectors", {"beto": "a/b"})
    with pytest.raises(Refused, match="No model of the suite default uses an encoder"):
        presets()["default"].overridden("encoder", {"": "a/b"})


def test_vectors_by_language_and_beside_the_file(tmp_path):
    (tmp_path / "ta.vec").touch()
    text = PARTS.replace('"a/b"', '{ ta = "ta.vec", other = "a/{language}" }') + 'features = "v"\nclassifiers = "svm"'
    found = [suite_of(tmp_path, text).models(code)["svm+v"].features["vectors"] for code in ("ta-en", "es")]
    assert found == [str(tmp_path / "ta.vec"), "a/es"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("title = ", "not TOML"),
        ("", r"at least one \[\[models\]\]"),
        ("features = 3", "must be a table"),
        ("[features.mine]", "the kind of .* has mine, which is not one of none,"),
        ("classifiers.svm = { c = 1 }", "has c, which is not one of balanced, C, kernel"),
        ('classifiers.svm = { C = "1" }', "C in .* must be a number"),
        ("classifiers.svm = { C = nan }", "cannot be nan"),
        ("classifiers.knn = { neighbours = 0 }", "cannot be 0"),
        ("features.ngrams = { sizes = [3, 1] }", "shortest and the longest"),
        ('features.ngrams = { remove = [["vowels"]] }', "vowels"),
        ("features.embeddings = {}", "encoder in .* must be a hub id or a path"),
        (PARTS + 'features = "ngrams"', "needs classifiers"),
        (PARTS + 'features = "other"\nclassifiers = "svm"', "has other"),
        (PARTS + 'features = "v"\nclassifiers = "naive-bayes"', "cannot learn from the features v"),
        (PARTS + 'features = "words"\nclassifiers = "cnn"\nresampling = "smote"', "smote cannot be applied"),
        (PARTS + 'features = "words"\nclassifiers = "svm"\ndistances = true', "no distances"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_fault(tmp_path, text, reason):
    with pytest.raises(Refused, match=f"The suite mine.toml .*{reason}"):
        suite_of(tmp_path, text)


def test_estimates_rank_the_models_and_are_rounded():
    size, models = Size(5000, 100_000, 5, 3, False, 2.8), presets()["chakravarthi-2021"].models("en")
    seconds = [fitting_seconds(models[key], size) for key in ("majority", "nb+tfidf", "rf+tfidf", "fine-tuning+mbert")]
    assert seconds == sorted(set(seconds))
    assert list(map(in_words, (3, 70, 1400, 8000, 300_000))) == [
        "under a minute", "about 1 minute", "about 25 minutes", "about 2 hours", "about 3 days",
    ]  # fmt: skip
