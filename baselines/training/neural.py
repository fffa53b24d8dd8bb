"""Trains a network on one fold. Early stopping watches comments held out of that fold's training data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from baselines.encoders import device
from baselines.recipes import Recipe
from baselines.training.networks import Cnn, FineTuned, Lstm
from baselines.training.resampling import oversampled_rows
from baselines.training.sequences import Sequences
from releases.folds import assign_folds

Indicators = NDArray[np.bool_]
Rows = NDArray[np.intp]

HELD_OUT_PARTS = 10
# Batches are cut from this many at a time, sorted by length, so that little work goes on padding.
POOLED_BATCHES = 20


def classify(
    recipe: Recipe,
    train: Sequences,
    truth: Indicators,
    groups: NDArray[Any],
    test: Sequences,
    multi_label: bool,
    say: Callable[[str], object],
) -> Indicators:
    settings, random = recipe.classifier, np.random.default_rng(0)
    torch.manual_seed(0)
    network = _build(recipe, train, test, truth.shape[1]).to(device())
    label_sets = np.unique(truth, axis=0, return_inverse=True)[1].ravel()
    rows, watched = hold_out(label_sets, groups) if settings["patience"] else (np.arange(len(train)), np.arange(0))
    if recipe.resampling == "oversampling":
        rows = rows[oversampled_rows(label_sets[rows])]

    learning = [weights for weights in network.parameters() if weights.requires_grad]
    make = torch.optim.NAdam if settings["optimiser"] == "nadam" else partial(torch.optim.AdamW, fused=True)
    optimiser = make(learning, lr=settings["learning_rate"])
    steps = settings["epochs"] * -(-len(rows) // settings["batch_size"])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, float(settings["schedule"] == "constant"), steps)
    loss_of = _loss(truth[rows], multi_label, settings["balanced"])
    best, best_epoch, kept = (-1.0, 0.0), 0, []
    for epoch in range(1, settings["epochs"] + 1):
        network.train()
        for batch in _batches(train, rows, settings["batch_size"], random):
            say(f"epoch {epoch} of {settings['epochs']}")
            loss = loss_of(_forward(network, train, batch), truth[batch])
            optimiser.zero_grad()
            (loss + network.penalty() if isinstance(network, Cnn) else loss).backward()
            nn.utils.clip_grad_norm_(learning, 1.0)
            optimiser.step()
            schedule.step()
        if not watched.size:
            continue
        scores = _scores(network, [train[row] for row in watched])
        f1 = f1_score(truth[watched], _decide(scores, multi_label), average="macro", zero_division=0)
        if (quality := (float(f1), -float(loss_of(scores, truth[watched])))) > best:
            best, best_epoch, kept = quality, epoch, [weights.detach().to("cpu", copy=True) for weights in learning]
        elif epoch - best_epoch >= settings["patience"]:
            break
    for weights, values in zip(learning, kept, strict=False):
        weights.data.copy_(values)
    return _decide(_scores(network, test), multi_label)


def hold_out(label_sets: NDArray[Any], groups: NDArray[Any]) -> tuple[Rows, Rows]:
    """Rows to learn from, and a tenth to watch that has the same mix of classes and no copy of the rest."""
    parts = np.array(assign_folds(groups.tolist(), label_sets.tolist(), HELD_OUT_PARTS, 0))
    watched = (parts == parts.min()) & (parts.min() != parts.max())
    return np.flatnonzero(~watched), np.flatnonzero(watched)


def _build(recipe: Recipe, train: Sequences, test: Sequences, classes: int) -> nn.Module:
    if recipe.classifier.kind == "cnn":
        return Cnn(recipe, max(int(words.max()) for words in train) + 1, classes)
    if recipe.classifier.kind == "lstm":
        return Lstm(recipe, train[0].shape[1], classes)
    return FineTuned(recipe, np.unique(np.concatenate([*train, *test])).tolist(), classes)


def _loss(truth: Indicators, multi_label: bool, balanced: bool) -> Callable[[Tensor, Indicators], Tensor]:
    def tensor(values: NDArray[Any]) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=device())

    sizes = truth.sum(axis=0).clip(min=1)
    loss: nn.Module
    if multi_label:
        loss = nn.BCEWithLogitsLoss(pos_weight=tensor((len(truth) - sizes).clip(min=1) / sizes) if balanced else None)
    else:
        loss = nn.CrossEntropyLoss(tensor(len(truth) / (len(sizes) * sizes)) if balanced else None)
    return lambda scores, wanted: loss(scores, tensor(wanted))


def _batches(sequences: Sequences, rows: Rows, size: int, random: np.random.Generator) -> list[list[int]]:
    shuffled, batches = random.permutation(rows).tolist(), []
    for start in range(0, len(rows), size * POOLED_BATCHES):
        pool = sorted(shuffled[start : start + size * POOLED_BATCHES], key=lambda row: len(sequences[row]))
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


def _forward(network: nn.Module, sequences: Sequences, rows: list[int]) -> Any:
    chosen = [torch.tensor(sequences[row]) for row in rows]
    place = next(network.parameters()).device
    return network(pad_sequence(chosen, batch_first=True).to(place), torch.tensor([len(each) for each in chosen]))


def _scores(network: nn.Module, sequences: Sequences) -> Tensor:
    network.eval()
    order = sorted(range(len(sequences)), key=lambda row: len(sequences[row]))
    with torch.no_grad():
        scores = torch.cat([_forward(network, sequences, order[at : at + 32]) for at in range(0, len(order), 32)])
    return scores[np.argsort(order).tolist()]


def _decide(scores: Tensor, multi_label: bool) -> Indicators:
    chosen = scores > 0 if multi_label else nn.functional.one_hot(scores.argmax(dim=1), scores.shape[1]).bool()
    return chosen.cpu().numpy()
