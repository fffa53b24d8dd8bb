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
    # The project's data statement as it stood.
    statement = models.JSONField(default=dict)
    # Comments that a new copy pulled out of their earlier fold or split: [id, "fold" or "split", from, to].
    moves = models.JSONField(default=list)
    # Its labelled items, counted: [language, choice, fold, sampled, how many].
    tally = models.JSONField(default=list)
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
    split = models.CharField(max_length=5, db_default="")
    copies = models.IntegerField()
    # How it came to be labelled (`Task.Drawn`), and whether it is in the true random sample.
    drawn = models.CharField(max_length=12, db_default="order")
    sampled = models.BooleanField(db_default=False)
    # If context is exported: the ids of the comments that came before it, oldest first, joined by spaces.
    context = models.TextField(db_default="")
    # JSON: a [pseudonym's number, choice, independent, standing, guideline version] for each vote.
    votes = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "comment"], name="one_release_item")]


class Outline(models.Model):
    """See releases/outlines.py."""

    release = models.OneToOneField(Release, models.CASCADE)
    rows = models.BinaryField()
    kinds = models.JSONField()


class Attachment(models.Model):
    """A file of figures that a later stage adds to a release's own."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="attachments", db_index=False)
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "name"], name="one_attachment")]


class Statement(models.Model):
    """What only people can say about a corpus. The next release takes a copy."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="statement")
    answers = models.JSONField(default=dict)


class Share(models.Model):
    """A link that lets someone without an account download a release, once they accept its terms."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="shares")
    digest = models.CharField(max_length=64, unique=True)
    # Whom the coordinator made it for.
    note = models.CharField(max_length=200)
    ids_only = models.BooleanField(default=False)
    expires = models.DateTimeField()
    revoked = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)

    @property
    def works(self) -> bool:
        return not self.revoked and self.expires > timezone.now()


class Download(models.Model):
    """Someone who accepted the terms, and so must be told of an erasure."""

    share = models.ForeignKey(Share, models.PROTECT, related_name="downloads")
    name = models.CharField(max_length=200)
    email = models.EmailField()
    affiliation = models.CharField(max_length=200)
    created = models.DateTimeField(default=timezone.now)
