"""Comments as sequences, which are what the networks read: of words, of subwords, or of an encoder's states."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import torch

from baselines.encoders import load_encoder
from baselines.recipes import Part

Sequences = list[NDArray[Any]]

UNKNOWN = 1  # 0 is padding
BATCH = 16


def number_words(train: Sequence[list[str]], test: Sequence[list[str]], features: Part) -> tuple[Sequences, Sequences]:
    """The vocabulary is the training comments' commonest words."""
    commonest = Counter(word for comment in train for word in comment).most_common(features["vocabulary"])
    numbers = {word: number for number, (word, _) in enumerate(commonest, UNKNOWN + 1)}

    def numbered(comments: Sequence[list[str]]) -> Sequences:
        return [np.array([numbers.get(word, UNKNOWN) for word in comment] or [UNKNOWN]) for comment in comments]

    return numbered(train), numbered(test)


def encode(texts: Sequence[str], features: Part, progress: Callable[[int, int], object]) -> Sequences:
    """Each text's subwords, or for `states` the frozen encoder's output at each of them."""
    tokenizer, model = load_encoder(features["encoder"])
    # RoBERTa keeps two of its positions for padding.
    positions = getattr(model.config, "max_position_embeddings", 512) - 2
    limit = min(features["max_tokens"], tokenizer.model_max_length, positions)
    found = [np.array(ids) for ids in tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]]
    if features.kind == "subwords":
        return found
    order = sorted(range(len(found)), key=lambda row: len(found[row]))
    for start in range(0, len(order), BATCH):
        rows = order[start : start + BATCH]
        batch = tokenizer.pad({"input_ids": [found[row] for row in rows]}, padding_side="right", return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch.to(model.device)).last_hidden_state.half().cpu().numpy()
        for row, state in zip(rows, states, strict=True):
            found[row] = state[: len(found[row])].copy()
        progress(start + len(rows), len(order))
    return found
