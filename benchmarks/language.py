"""Accuracy and speed of language sorting and duplicate grouping: python -m benchmarks.language DATA_FOLDER

The sorter's weights were chosen on the even rows of these files, so it is scored on the odd rows.
"""

import random
import re
import sys
import time
import tracemalloc
from collections import Counter
from pathlib import Path

from corpus.duplicates import fingerprint, group
from corpus.language import sort_languages
from corpus.words import worded

LANGUAGES = ("en", "ta", "ta-en")
MENTION = re.compile(r"(?:^|@)[^\xa0@]{1,30}\xa0|@\w+")


def read(folder: Path, pattern: str) -> list[list[str]]:
    texts = (path.read_text("utf-8") for path in sorted(folder.glob(pattern), reverse=True))
    return [line.split("\t") for text in texts for line in text.split("\n") if "\t" in line]


def corpora(folder: Path) -> dict[str, list[str]]:
    found = {"English": [row[0] for row in read(folder, "corpora/hope/english_*") if "not-English" not in row]}
    dravidian = read(folder, "language/dravidian-train.tsv")
    for label in "Tamil", "Malayalam", "Kannada":
        found[f"romanised {label}"] = [row[0] for row in dravidian if row[-1] == label]
    found["Tamil script"] = [" ".join(row[1:]).strip() for row in read(folder, "corpora/homotransphobia/tam_*")]
    return {name: [MENTION.sub("[USER] ", text) for text in texts] for name, texts in found.items()}


def measure_sorting(samples: dict[str, list[str]]) -> None:
    start = time.process_time()
    sort_languages([worded("hello")], LANGUAGES)
    print(f"start-up: {time.process_time() - start:.2f} s")
    for name, texts in samples.items():
        start = time.process_time()
        counts = Counter(sort_languages(list(map(worded, texts[1::2])), LANGUAGES))
        each = (time.process_time() - start) / counts.total()
        shares = ", ".join(f"{code} {count / counts.total():.2%}" for code, count in counts.most_common())
        print(f"{name}: {counts.total()} comments, {each * 1e6:.1f} µs each; {shares}")


def measure_fingerprints(samples: dict[str, list[str]]) -> None:
    for name, texts in samples.items():
        start = time.process_time()
        folded = [worded(text) for text in texts]
        middle = time.process_time()
        for text in folded:
            fingerprint(text)
        end, scale = time.process_time(), 1e6 / len(texts)
        print(f"{name}: words {(middle - start) * scale:.1f} µs, fingerprint {(end - middle) * scale:.1f} µs")


def measure_grouping(texts: list[str], size: int = 1_000_000) -> None:
    """On real lengths and word frequencies. A tenth are identical, and a tenth are real comments plus a word."""
    chance = random.Random(0)
    words = " ".join(texts).split()
    fingerprints = []
    for number in range(size):
        text = chance.choice(texts)
        if number % 10 == 0:
            text = texts[0]
        elif number % 10 == 1:
            text += " " + chance.choice(words)
        else:
            text = " ".join(chance.choices(words, k=len(text.split())))
        fingerprints.append(fingerprint(worded(text)))
    start = time.process_time()
    sizes = Counter(group(fingerprints).tolist())
    seconds = time.process_time() - start
    tracemalloc.start()
    group(fingerprints)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    largest = [count for _, count in sizes.most_common(3)]
    print(f"grouping {size}: {seconds:.1f} s, peak {megabytes:.0f} MB, {len(sizes)} groups, the largest {largest}")


if __name__ == "__main__":
    comments = corpora(Path(sys.argv[1]))
    measure_sorting(comments)
    measure_fingerprints(comments)
    measure_grouping(comments["English"] + comments["romanised Tamil"])
