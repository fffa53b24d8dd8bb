from django.db import models

from corpus.models import Comment, Job, Project


class Steering(models.Model):
    """Whether, and how, a project's queue is reordered toward its rare classes."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="steering")
    on = models.BooleanField(default=False)
    # One a line.
    keywords = models.TextField(default="")
    random_percent = models.PositiveSmallIntegerField(default=20)
    # Whose classes are balanced; empty for the coarsest.
    level = models.CharField(max_length=30, default="")
    # The project's votes and its last import when the queue was last reordered.
    votes = models.IntegerField(default=0)
    batch = models.IntegerField(default=0)


class Suspect(models.Model):
    """A label of a release. They are stored with the likeliest to be wrong first."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="suspects")
    comment = models.ForeignKey(Comment, models.CASCADE, db_index=False)
    score = models.FloatField()
    # Choices, on the level where it was judged.
    label = models.TextField()
    likelier = models.TextField()
    reasons = models.TextField()
