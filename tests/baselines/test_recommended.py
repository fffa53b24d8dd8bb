import pickle
import random

import numpy as np
import pytest
from sklearn.metrics import f1_score

from baselines.recommended import encode, encoding, fit
from baselines.recommended import model as model_module
from baselines.recommended.deciding import Rule

CUES = [("apple", "orchard"), ("mango", "grove"), ("திராட்சை", "தோட்டம்")]


def made_up(*counts, seed=0, cues=CUES):
    """So many comments of each class in turn, each with its class's two cues among words that say nothing."""
    filler = ["".join(random.Random(word).choices("bdfjkqsuwxyz", k=5)) for word in range(40)]
    draw = random.Random(seed)
    classes = np.repeat(np.arange(len(counts)), counts)
    texts = [" ".join(draw.sample([*draw.sample(filler, 6), *cues[each]], 6 + len(cues[each]))) for each in classes]
    return texts, np.eye(len(counts), dtype=bool)[classes], np.arange(len(texts))


def train(texts, truth, groups, multi_label=False):
    return fit(encode(texts), truth, groups, multi_label)


@pytest.fixture(scope="module")
def model():
    return train(*made_up(60, 20, 8))


def test_it_labels_texts_that_were_encoded_apart(model):
    texts, truth, _ = made_up(5, 5, 5, seed=1)
    assert (model.predict(encode(texts)) == truth).all()
    assert model.probabilities(encode(texts)).sum(axis=1) == pytest.approx(np.ones(15))


def test_a_comments_score_does_not_depend_on_the_others_scored(model):
    comments = encode(made_up(3, 3, 3, seed=1)[0])
    assert model.probabilities(comments.take([7])) == pytest.approx(model.probabilities(comments)[[7]])
    assert model.predict(comments.take([])).shape == (0, 3)


def test_it_is_deterministic_and_survives_pickling(model):
    comments = encode(made_up(3, 3, 3, seed=1)[0])
    again, same_comments = pickle.loads(pickle.dumps((train(*made_up(60, 20, 8)), comments)))
    assert (again.probabilities(same_comments) == model.probabilities(comments)).all()


def test_character_ngrams_cross_words_but_not_comments(monkeypatch):
    texts = ["ab ab", "", "🌈", "நம் சகோதரி", "ab"]
    padded = [f" {text} " if text else "" for text in texts]
    ngrams = [{text[i : i + n] for n in range(1, 6) for i in range(len(text) - n + 1)} for text in padded]
    monkeypatch.setattr(encoding, "CHUNK", 3)
    present = encode(texts).characters.astype(int)
    assert (present @ present.T).toarray().tolist() == [[len(one & other) for other in ngrams] for one in ngrams]


def test_case_accents_and_stretching_are_folded():
    comments = encode(["Qué  LINDOOOOO", "que lindoo"])
    for block in comments.characters, comments.words, comments.stems:
        assert block[0].indices.tolist() == block[1].indices.tolist() != []


@pytest.mark.parametrize("counts", [(0, 0, 0), (1, 0, 0), (0, 4, 0), (1, 1, 0), (2, 0, 1), (9, 2, 1)])
@pytest.mark.parametrize("multi_label", [False, True])
def test_tiny_and_missing_classes(counts, multi_label):
    model, test = train(*made_up(*counts), multi_label), encode(["apple", "", "🌈", "\ud800"])
    absent = np.array(counts) == 0
    probabilities, predicted = model.probabilities(test), model.predict(test)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert not probabilities[:, absent].any() and not predicted[:, absent].any()
    assert predicted.any(axis=1).all() == any(counts)


@pytest.mark.parametrize("text", ["", "🌈"])
@pytest.mark.parametrize("groups", [np.arange(20), np.zeros(20, int)])
def test_texts_that_say_nothing_give_the_commonest_class(text, groups):
    model = train([text] * 20, made_up(4, 16)[1], groups)
    assert model.predict(encode([text])).tolist() == [[False, True]]


def test_several_labels_or_none():
    texts, _, groups = made_up(20, 20, 20, 20, cues=[("apple",), ("mango",), ("apple", "mango"), ()])
    truth = np.array([["apple" in text, "mango" in text] for text in texts])
    model = train(texts[::2], truth[::2], groups[::2], multi_label=True)
    assert (model.predict(encode(texts[1::2])) == truth[1::2]).all()


def test_copies_with_random_labels_do_not_make_it_confident():
    texts, truth, groups = made_up(40, 40, cues=[(), ()])
    unseen = encode(made_up(50, cues=[()], seed=1)[0])
    grouped, leaking = (
        np.abs(train(texts * 3, np.tile(truth, (3, 1)), each).probabilities(unseen) - 0.5).mean()
        for each in (np.tile(groups, 3), np.arange(240))
    )
    assert grouped < leaking / 2


def test_embeddings_teach_what_the_words_do_not():
    texts, truth, groups = made_up(50, 50, cues=[(), ()])
    vectors = np.random.default_rng(0).normal(size=(100, 4)) + 3 * truth[:, :1]
    comments = encode(texts, [vectors])
    model = fit(comments.take(groups[::2]), truth[::2], groups[::2], False)
    assert (model.predict(comments.take(groups[1::2])) == truth[1::2]).mean() > 0.9


def test_a_large_corpus_stops_after_enough_inner_folds(monkeypatch):
    monkeypatch.setattr(model_module, "ENOUGH_HELD_OUT", 20)
    texts, truth, _ = made_up(4, 4, 4, seed=1)
    assert (train(*made_up(60, 30, 20)).predict(encode(texts)) == truth).all()


@pytest.mark.parametrize("multi_label", [False, True])
def test_the_rule_is_as_good_as_the_best_threshold_in_hindsight(multi_label):
    draw = np.random.default_rng(0)
    chances = draw.beta(0.4, 6, 20_000)
    rare = draw.random(len(chances)) < chances
    probabilities = np.column_stack([1 - chances, chances])
    chosen = Rule.fit(probabilities, multi_label, True).choose(probabilities)[:, 1]
    average = "binary" if multi_label else "macro"
    best = max(f1_score(rare, chances > threshold, average=average) for threshold in np.arange(0.1, 0.5, 0.03))
    assert f1_score(rare, chosen, average=average) > best - 0.005
