"""The choices made at a freeze."""

from dataclasses import dataclass

from corpus.errors import Refused

MOST_FOLDS = 20
SPLITS = ("train", "dev", "test")
TOGETHER = {"copies": "Copies", "threads": "Copies and whole threads", "videos": "Copies and whole videos"}


@dataclass
class Options:
    folds: int = 5
    seed: int = 0
    # The percentages for train, dev and test.
    split: str = "80,10,10"
    together: str = "copies"
    rewordings: bool = False
    context: bool = False

    def __post_init__(self) -> None:
        if not 2 <= self.folds <= MOST_FOLDS:
            raise Refused(f"A release has 2 to {MOST_FOLDS} folds, not {self.folds}.")
        if not 0 <= self.seed < 2**32:
            raise Refused(f"The seed must be a whole number from 0 to {2**32 - 1}.")
        if self.together not in TOGETHER:
            raise Refused(f"What is kept together must be one of {', '.join(TOGETHER)}.")
        parts = self.split.replace("%", " ").replace("/", " ").replace(",", " ").split()
        shares = [int(part) for part in parts if part.isdecimal() and len(part) < 4]
        if len(parts) != len(SPLITS) or len(shares) != len(SPLITS) or sum(shares) != 100 or not shares[0]:
            raise Refused(
                "The split is three percentages for train, dev and test that add up to 100, such as 70,15,15."
            )
        self.split = ",".join(map(str, shares))
        # Otherwise one fold's comment would be another fold's context.
        if self.context and self.together == "copies":
            self.together = "threads"

    @property
    def shares(self) -> list[int]:
        return list(map(int, self.split.split(",")))
