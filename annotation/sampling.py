"""The project's true random sample.

Every comment has a fixed place in one shuffled order, and random draws follow that order. The sample is the stretch
at its start where everything has been looked at, whoever or whatever chose it. Leaving out the comments that a model
reached first would make the rare classes look rarer than they are.
"""

import numpy as np

from annotation.models import Assignment, Round, Task
from corpus.columns import Ints, read_columns, where
from corpus.language import OTHER
from corpus.models import Comment, Project
from corpus.shuffling import scramble

# Beyond any release's seed, so that the sample has nothing to do with the folds.
SEED = 2**32
# Nothing is estimated from fewer comments than this.
SMALLEST_SAMPLE = 30


def random_order(comments: Ints) -> Ints:
    """Their positions in the array, in the order in which they are drawn."""
    return np.argsort(scramble(comments, SEED))


def random_sample(project: Project) -> Ints:
    """The ids of the sample's comments. Each language has its own, of the comments that are routed."""
    rounds = list(project.rounds.filter(kind__in=[Round.Kind.PILOT, Round.Kind.MAIN]))
    tasks = Task.objects.filter(round__in=rounds, state=Comment.State.READY).exclude(language=OTHER)
    (ids, comments), codes, kinds = read_columns(tasks, ("id", "comment"), ("language", "pattern", "replaced"))
    skipped = Assignment.objects.filter(state="skipped", member__project=project).values_list("task", flat=True)
    # A replaced task with no vote has become an example, and will never have one.
    inside = where(codes, (pattern or replaced for _, pattern, replaced in kinds)) | np.isin(ids, list(skipped))
    places = scramble(comments, SEED)
    for language in {language for language, *_ in kinds}:
        own = where(codes, (kind[0] == language for kind in kinds))
        if (waiting := own & ~inside).any():
            inside[own] = places[own] < places[waiting].min()
    sample: Ints = comments[inside]
    return sample
