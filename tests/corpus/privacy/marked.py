"""Model-written cases with made-up details, one a line in `cases/`.

What must be masked stands in «guillemets». A line may begin with a commenter's name and " | ".
"~" is a no-break space.
"""

import re
from pathlib import Path
from typing import NamedTuple

from corpus.privacy import MASKS, Names, spell_names

ANY_MASK = "(?:{})".format("|".join(map(re.escape, MASKS)))


def thread_of(*names):
    return Names(spell_names(names))


class Case(NamedTuple):
    place: str
    marked: str
    commenter: str

    @property
    def text(self):
        return re.sub("[«»]", "", self.marked)

    @property
    def is_name(self):
        return thread_of(self.commenter) if self.commenter else None

    @property
    def expected(self):
        return re.sub("«.*?»", "█", self.marked)


def read_cases(pattern="*.txt"):
    for file in sorted((Path(__file__).parent / "cases").glob(pattern)):
        for number, line in enumerate(file.read_text("utf-8").replace("~", "\xa0").split("\n"), 1):
            if line:
                commenter, _, marked = line.rpartition(" | ")
                yield Case(f"{file.stem}:{number}", marked, commenter)
