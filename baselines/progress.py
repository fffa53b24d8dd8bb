"""How far a run has come, and how much longer it will take."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Sum

from baselines.estimates import in_words
from baselines.models import Result
from corpus.models import Job


def progress_of(job: Job, folds: int) -> dict[str, Any]:
    cells = job.results.annotate(saved=Count("folds"), seconds=Sum("folds__seconds"))
    took: dict[str, float] = defaultdict(float)
    expected, left = took.copy(), took.copy()
    states = []
    for model, state, estimate, saved, seconds in cells.values_list("model", "state", "estimate", "saved", "seconds"):
        states.append(state)
        took[model] += seconds or 0
        expected[model] += estimate * saved / folds
        left[model] += estimate * (folds - saved) / folds * (state in Result.OPEN)
    # A model that has run here tells its own pace, which allows for a GPU or a busy machine.
    seconds = sum(left[model] * (took[model] / expected[model] if expected[model] else 1) for model in left)
    return {
        "cells": len(states),
        "finished": sum(state not in Result.OPEN for state in states),
        "left": in_words(seconds),
    }
