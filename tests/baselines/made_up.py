"""Made-up corpora, suites, encoders and vectors, small enough to train on in a moment."""

import random

from baselines.evaluation import Data, Example
from baselines.suites import read_suite
from tests.study import table

CUES = {"a": "mango", "b": "திருவிழா", "c": "river"}
FILLERS = ["lamp", "stone", "cloud", "table", "green", "paper", "window", "garden", "chair", "road"]


def sentence(*cues, seed):
    return " ".join([*cues, *random.Random(seed).choices(FILLERS, k=3)])


def random_words(number):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(500)]
    return [" ".join(rng.choices(words, k=8)) for _ in range(number)]


def data_of(labels, texts=None, folds=None, classes="abc", k=2):
    """`labels` has a string of one-letter classes for each comment. By default its text gives them away."""
    texts = texts or [sentence(*map(CUES.get, keys), seed=row) for row, keys in enumerate(labels)]
    folds = folds or [row % k for row in range(len(labels))]
    rows = enumerate(zip(texts, labels, folds, strict=True))
    examples = [Example(row, text, tuple(keys), fold, row) for row, (text, keys, fold) in rows]
    return Data(examples, classes, multi_label=any(len(keys) != 1 for keys in labels))


def suite_of(folder, text, name="mine"):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.toml").write_text(text)
    return read_suite(folder / f"{name}.toml")


def load(study, language="", size=8, **cues):
    """Imports `size` comments for each label, each with that label's cue. No two are near copies."""
    fillers = iter(random_words(size * len(cues) + 100 * study.project.comments.count())[::-1])
    rows = [[f"{cue} {cue} {next(fillers)[:17]}", label] for label, cue in cues.items() for _ in range(size)]
    study.load(table(["text", "label"], *rows), language=language)


def write_vectors(path):
    words = [*CUES.values(), *FILLERS]
    lines = [f"{word} " + " ".join(str(int(word == cue)) for cue in CUES.values()) for word in words]
    path.write_text("\n".join([f"{len(words)} 3", *lines]))
    return path


def write_encoder(folder):
    """A tiny BERT with random weights."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CUES.values(), *FILLERS]
    vocabulary = {word: number for number, word in enumerate(words)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(words), initializer_range=0.2, hidden_dropout_prob=0, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder
