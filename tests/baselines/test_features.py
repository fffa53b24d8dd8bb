import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union

from baselines.features import MIN_COMMENTS, character_ngrams, count_ngrams, tfidf, word_ngrams
from baselines.tokens import tokenize


def test_ngrams():
    assert word_ngrams(["not", "a", "sin"]) == ["not", "a", "sin", "not a", "a sin"]
    assert character_ngrams("9") == [" ", "9", " ", " 9", "9 ", " 9 "]


@pytest.mark.parametrize("seed", range(5))
def test_counting_once_equals_fitting_on_the_training_comments_alone(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcடமி", k=rng.randint(1, 7))) for _ in range(80)] + ["[USER]", "🌈", "9"]
    texts = [" ".join(rng.choices(words, k=rng.randint(0, 9))) for _ in range(60)]
    rows = rng.sample(range(60), 45)
    train, test = rows[:30], rows[30:]
    analyzers = [
        lambda text: word_ngrams(tokenize(text)),
        lambda text: [ngram for token in tokenize(text) for ngram in character_ngrams(token)],
    ]
    refitted = make_union(*(TfidfVectorizer(analyzer=a, min_df=MIN_COMMENTS, sublinear_tf=True) for a in analyzers))
    refitted.fit([texts[row] for row in train])

    counts = count_ngrams(texts)
    for features, part in zip(tfidf(counts.take(train), counts.take(test)), [train, test], strict=True):
        expected = refitted.transform([texts[row] for row in part])
        np.testing.assert_allclose(features.toarray(), expected.toarray(), atol=1e-6)


def test_weighting_leaves_the_counts_fit_for_reuse():
    counts = count_ngrams(["so so good", "so good"])
    tfidf(counts, counts)
    assert counts.tokens.toarray().tolist() == [[1, 2], [1, 1]]
    assert counts.words.toarray().tolist() == [[1, 2, 1, 1], [1, 1, 1, 0]]


@pytest.mark.parametrize("texts", [[], ["", " "]])
def test_no_tokens_give_no_columns(texts):
    counts = count_ngrams(texts)
    assert [features.shape for features in tfidf(counts, counts)] == [(len(texts), 0)] * 2
