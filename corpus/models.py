from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

# The language of every comment in a project that does not split by language.
ALL = "all"


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    languages = models.JSONField(default=list)
    annotators = models.PositiveSmallIntegerField(default=3)
    daily_limit = models.PositiveIntegerField(default=500)
    # The votes were made by a program, and every page and release says so.
    simulated = models.BooleanField(default=False)
    # Names the hash key in use, since a database opened with another key would recognise no comment or author.
    installation = models.CharField(max_length=12)
    created = models.DateTimeField(default=timezone.now)


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    COORDINATOR = "coordinator"


class Member(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    # An annotator known only from an imported file has no account.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="memberships")
    alias = models.CharField(max_length=150)
    role = models.CharField(max_length=12, choices=Role)
    # Empty means all of the project's.
    languages = models.JSONField(default=list)
    active = models.BooleanField(default=True)
    consented = models.DateTimeField(null=True)
    # They were a coordinator once. Otherwise another could demote them in order to take their account.
    stepped_down = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "project"], name="one_membership")]

    @property
    def coordinates(self) -> bool:
        return self.role == Role.COORDINATOR

    @property
    def facilitates(self) -> bool:
        return self.role != Role.ANNOTATOR


class Link(models.Model):
    """Sets an account's password, once. Without an account it makes the installation's first."""

    LIFE = timedelta(days=7)

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    # None if the operator made it.
    issuer = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)


class Token(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, default="")
    created = models.DateTimeField(default=timezone.now)


class Identity(models.Model):
    """An account at the OpenID provider, as a keyed hash."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)


class Attempt(models.Model):
    """A recent wrong password or code. Both fields are keyed hashes."""

    account = models.CharField(max_length=32, db_index=True)
    address = models.CharField(max_length=32, db_index=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)


class Event(models.Model):
    """A line of the audit log."""

    class Action(models.TextChoices):
        EXPORT = "export"
        DOWNLOAD = "download"
        SHARE = "share"
        ERASURE = "erasure"
        ROLE = "role"
        ACCOUNT = "account"

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="events")
    actor = models.CharField(max_length=200)
    action = models.CharField(max_length=10, choices=Action)
    detail = models.TextField()
    created = models.DateTimeField(default=timezone.now)


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    OPEN = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=12)
    params = models.JSONField(default=dict)
    state = models.CharField(max_length=8, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.IntegerField(default=0)
    step = models.CharField(max_length=200, default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(default="")
    created = models.DateTimeField(default=timezone.now)
    # While running, the last sign of life. While queued, when its message was last sent, or is first due.
    heartbeat = models.DateTimeField(default=timezone.now)

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class Worker(models.Model):
    name = models.CharField(max_length=255, unique=True)
    heartbeat = models.DateTimeField()
    # The kinds of job that it takes; empty for all.
    kinds = models.JSONField(default=list)


class Source(models.Model):
    """A video, or a file whose comments name none."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    key = models.BigIntegerField()
    video_id = models.CharField(max_length=100, default="")
    title = models.TextField(default="")
    # Why its comments are kept out of the study; empty while they are in.
    excluded = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_source")]

    @property
    def name(self) -> str:
        return self.title or f"Video {self.video_id}"


class Batch(models.Model):
    """The block of comment ids that one import writes. Until it is `stored`, they can be rolled back."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="batch")
    first = models.BigIntegerField()
    last = models.BigIntegerField()
    stored = models.BooleanField(default=False)
    report = models.JSONField(default=dict)


class Comment(models.Model):
    class State(models.TextChoices):
        READY = "ready"
        HELD = "held"
        EXCLUDED = "excluded"
        ERASED = "erased"

    # An import gives the ids itself, from its `Batch`.
    id = models.BigAutoField(primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="comments", db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="comments")
    state = models.CharField(max_length=8, choices=State)
    language = models.CharField(max_length=16)
    # The file had it only as what another comment replies to: shown as context, never labelled.
    context_only = models.BooleanField(default=False)
    # It came with a label or votes, so it is released as it is and not routed.
    labelled = models.BooleanField(default=False)

    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, db_index=False, db_constraint=False)
    # The lowest id in its thread, and its place in the thread's reading order.
    thread = models.BigIntegerField()
    position = models.IntegerField()
    # Its author's number among the thread's speakers, from 1; 0 if unknown.
    speaker = models.IntegerField()
    posted = models.FloatField(null=True)
    # The lowest id among its exact and near copies.
    group = models.BigIntegerField(db_index=True)

    # Keyed hashes (corpus/hashing.py). None is indexed: random keys would slow a large import as it grew.
    key = models.BigIntegerField()
    link = models.BigIntegerField(null=True)
    parent_link = models.BigIntegerField(null=True)
    root_link = models.BigIntegerField(null=True)
    text_hash = models.BigIntegerField()
    authors = models.TextField()
    names = models.TextField()

    tokens = models.IntegerField()
    characters = models.IntegerField()
    held_reason = models.CharField(max_length=200)
    # When it was last masked or erased after import; releases frozen earlier list it.
    amended = models.DateTimeField(null=True)
    # The file's own id. It never reaches an annotator or a release.
    origin_id = models.TextField()
    folded = models.TextField()
    text = models.TextField()
    fingerprint = models.BinaryField()

    class Meta:
        indexes = [
            # The id keeps a search reading the table in order; the last two give sizes without reading it.
            models.Index(
                fields=["project", "context_only", "state", "language", "id", "tokens", "characters"],
                name="comment_counts",
            ),
            models.Index(fields=["project", "amended"], condition=Q(amended__isnull=False), name="comment_amended"),
            models.Index(fields=["group"], condition=Q(group__lt=F("id")), name="comment_copies"),
            models.Index(fields=["thread", "position"], name="comment_thread"),
        ]


class ErasedAuthor(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="erased_authors")
    digest = models.CharField(max_length=16)


class MaskedName(models.Model):
    """A name that a coordinator masked everywhere, hashed so that later imports can mask it too."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="masked_names")
    digest = models.CharField(max_length=16)
