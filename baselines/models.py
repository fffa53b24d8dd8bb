from django.db import models

from corpus.models import Job
from releases.models import Release


class Result(models.Model):
    """One cell of a baseline table. No trained model is kept, so none can remember an erased comment."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="results")
    release = models.ForeignKey(Release, models.CASCADE, related_name="results")
    language = models.CharField(max_length=16)
    level = models.CharField(max_length=30)
    model = models.CharField(max_length=60)
    items = models.IntegerField()
    # The fields of `evaluation.Scores`.
    scores = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "language", "level", "model"], name="one_result")]
