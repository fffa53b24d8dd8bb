"""Labelled corpora for benchmarks, as the product would see them: read, scrubbed, grouped and folded."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpus.duplicates import fingerprint, group
from corpus.errors import Refused
from corpus.privacy import scrub
from corpus.readers import Columns, Row, open_parts
from corpus.words import worded
from releases.folds import assign_folds

# Under $MANDRAM_TEST_DATA/corpora. Track 1's dev file only repeats its training file.
PUBLIC = {
    "english": "homotransphobia/eng_3_*.tsv",
    "tamil": "homotransphobia/tam_3_*.tsv",
    "tamil-english": "homotransphobia/eng-tam_3_*.tsv",
    "homo-mex-1": "homo-mex/track_1_train.csv",
    "homo-mex-2": "homo-mex/track_2_train.csv",
    "homo-mex-3": "homo-mex/track_3_train.csv",
    "spanish-hope": "hope/spanish.csv",
}


@dataclass(frozen=True)
class Corpus:
    name: str
    texts: list[str]
    classes: list[str]
    truth: NDArray[np.bool_]  # comments × classes
    groups: NDArray[np.intp]

    @property
    def multi_label(self) -> bool:
        return bool((self.truth.sum(axis=1) != 1).any())

    @property
    def labels(self) -> list[tuple[str, ...]]:
        return [tuple(self.classes[column] for column in np.flatnonzero(row)) for row in self.truth]

    def folds(self, k: int = 5, seed: int = 0) -> NDArray[np.intp]:
        return np.array(assign_folds(self.groups.tolist(), self.labels, k, seed), dtype=np.intp)


def load_files(
    paths: Sequence[Path], text: str | None = None, label: str | None = None, flags: Sequence[str] = (), name: str = ""
) -> Corpus:
    """The labelled rows of these files. `flags` names a 0/1 column per label; columns not named are guessed."""
    columns = Columns(text=text, label=label, flags=tuple(flags) or None)
    rows = [row for path in paths for row in _read(path, columns) if row.labels]
    if not rows:
        raise Refused("No row has a label; name the column with --label, or the 0/1 columns with --flags.")
    texts = [scrub(row.text).text for row in rows]
    classes = sorted({key for row in rows for key in row.labels})
    truth = np.array([[key in row.labels for key in classes] for row in rows])
    return Corpus(name or paths[0].name, texts, classes, truth, group(fingerprint(worded(each)) for each in texts))


def load_public(name: str) -> Corpus:
    folder = os.environ.get("MANDRAM_TEST_DATA")
    paths = sorted(Path(folder, "corpora").glob(PUBLIC[name])) if folder else []
    if not paths:
        raise Refused(f"Name a labelled file, or set MANDRAM_TEST_DATA to a folder that has corpora/{PUBLIC[name]}.")
    return load_files(paths, name=name)


def add_corpus_arguments(parser: ArgumentParser, default: Sequence[str]) -> None:
    parser.add_argument("files", nargs="*", type=Path, help="labelled files, read as one corpus")
    parser.add_argument("--text", help="the column with the comments")
    parser.add_argument("--label", help="the column with the labels")
    parser.add_argument("--flags", type=lambda value: value.split(","), default=(), help="0/1 label columns: A,B,C")
    parser.add_argument("--corpus", nargs="+", choices=PUBLIC, default=default, help="public corpora, if no file")


def chosen_corpora(arguments: Namespace) -> list[Corpus]:
    """What the command line asks for. Bad input ends the program with one sentence."""
    try:
        if arguments.files:
            return [load_files(arguments.files, arguments.text, arguments.label, arguments.flags)]
        return [load_public(name) for name in arguments.corpus]
    except (Refused, OSError) as error:
        raise SystemExit(str(error)) from None


def _read(path: Path, columns: Columns) -> Iterator[Row]:
    with path.open("rb") as file:
        for part in open_parts(file, path.name, columns, lambda _: False):
            yield from (row for row in part.rows() if isinstance(row, Row))
