"""Time the scrubber on real comments and on hostile input: python -m benchmarks.scrubbing DATA_FOLDER"""

import csv
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from corpus.privacy import Names, scrub, scrub_all, spell_names

# Files, delimiter, the column of the text, and whether the first row is a header.
CORPORA = {
    "English": ("homotransphobia/eng_*", "\t", 1, True),
    "Tamil": ("homotransphobia/tam_*", "\t", 1, True),
    "Tamil-English": ("homotransphobia/eng-tam_*", "\t", 1, True),
    "hope, English": ("hope/english_*", "\t", 0, False),
    "HOMO-MEX tweets": ("homo-mex/track_1_train.csv", ",", 1, True),
}
HOSTILE = ["a", "1", "1.", "a.", "@a ", "a@", "a_", "one ", "\xa0", "my name is ", "12 Aa Street, ", "no 1, ", "ொ"]
# Ends each hostile text, so that no rule is spared by its gate.
BAIT = " gmail @ x.com insta id 12 Main Street calle 5 my name is I am Bb 7012398456 a_b\xa0 www. 10.2.3.4 vendhan"

is_name = Names(spell_names(["Mugil Vendhan"]))


def comments(pattern: str, delimiter: str, column: int, has_header: bool) -> Iterator[str]:
    for path in sorted(Path(sys.argv[1], "corpora").glob(pattern)):
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.reader(file, delimiter=delimiter))[has_header:]
        yield from (row[column].strip() for row in rows if len(row) > column)


def time_real_comments() -> None:
    print(f"{'corpus':16}{'comments':>9}{'masked':>8}{'held':>6}{'µs':>7}{'µs with names':>15}")
    for name, layout in CORPORA.items():
        texts = list(comments(*layout))
        # Patterns compile on first use, which a long import pays once.
        scrubbed = scrub_all(texts, [None] * len(texts))
        costs = []
        for names in (None, is_name):
            start = time.process_time()
            scrub_all(texts, [names] * len(texts))
            costs.append((time.process_time() - start) / len(texts) * 1e6)
        masked = sum(result.text != text for result, text in zip(scrubbed, texts, strict=True))
        held = sum(bool(result.held) for result in scrubbed)
        print(f"{name:16}{len(texts):9}{masked:8}{held:6}{costs[0]:7.1f}{costs[1]:15.1f}")


def time_hostile_input() -> None:
    print(f"\n{'repeated':20}{'s for 10,000':>14}{'s for 100,000':>15}")
    scrub(BAIT, is_name)
    for unit in HOSTILE:
        costs = []
        for length in (10_000, 100_000):
            start = time.process_time()
            scrub(unit * (length // len(unit)) + BAIT, is_name)
            costs.append(time.process_time() - start)
        print(f"{unit!a:20}{costs[0]:14.2f}{costs[1]:15.2f}")


if __name__ == "__main__":
    time_real_comments()
    time_hostile_input()
