from django.db import models
from django.utils import timezone

from adjudication.models import Decision
from corpus.models import Comment, Job, Project


class Release(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    job = models.OneToOneField(Job, models.PROTECT)
    version = models.IntegerField()
    # False while its items are being written.
    ready = models.BooleanField(default=False)
    folds = models.IntegerField()
    seed = models.BigIntegerField()
    # The taxonomy as it stood, and the counts, agreement and warnings worked out when it was frozen.
    taxonomy = models.TextField()
    summary = models.JSONField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_version")]


class ReleaseItem(models.Model):
    """Everything about a comment but its text, which is read at export so that erasure outranks a release."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    comment = models.ForeignKey(Comment, models.PROTECT)
    language = models.CharField(max_length=16)
    choice = models.TextField()
    rule = models.CharField(max_length=12)
    decision = models.ForeignKey(Decision, models.PROTECT, null=True, db_index=False)
    group = models.BigIntegerField()
    # None for an unresolved dispute, which is outside the gold data.
    fold = models.SmallIntegerField(null=True)
    copies = models.IntegerField()
    # JSON: a [pseudonym's number, choice, independent, standing, guideline version] for each vote.
    votes = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "comment"], name="one_release_item")]
