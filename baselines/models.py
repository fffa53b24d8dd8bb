"""Nothing here holds a comment's text, a term or a trained model, so nothing here can outlive an erasure."""

from django.db import models

from corpus.models import Job
from releases.models import Release


class Result(models.Model):
    """One cell of a baseline table, from when it is planned."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (State.WAITING, State.RUNNING)

    job = models.ForeignKey(Job, models.CASCADE, related_name="results")
    release = models.ForeignKey(Release, models.CASCADE, related_name="results")
    language = models.CharField(max_length=16)
    level = models.CharField(max_length=30)
    model = models.CharField(max_length=200)
    name = models.TextField(default="")
    # The fields of `recipes.Recipe`; none in a result from before there were suites.
    recipe = models.JSONField(default=dict)
    items = models.IntegerField()
    # The fields of `metrics.Scores`, once it is done.
    scores = models.JSONField(default=dict)
    reason = models.TextField(default="")

    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    # Cells are trained in this order, and those with the same number share their features.
    bundle = models.IntegerField(default=0)
    attempt = models.IntegerField(default=0)
    heartbeat = models.DateTimeField(null=True)
    # The seconds that it was expected to take.
    estimate = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "language", "level", "model"], name="one_result")]


class FoldResult(models.Model):
    """Saved as each fold ends, so that a cell can be taken up where a killed worker left it."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="folds", db_index=False)
    fold = models.SmallIntegerField()
    seconds = models.FloatField()
    # A list of `evaluation.Answer`.
    answers = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["result", "fold"], name="one_fold_result")]
