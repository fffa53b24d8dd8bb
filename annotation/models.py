from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpus.models import Comment, Member, Project


class Scheme(models.Model):
    """A project's taxonomy, in the form of a taxonomy file."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="scheme")
    # JSON kept as text, so that it can key the cache of parsed taxonomies.
    definition = models.TextField()


class Round(models.Model):
    class Kind(models.TextChoices):
        MAIN = "main"
        # Holds the labels and votes that came in files. Nothing in it is routed.
        IMPORTED = "imported"

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100)
    required = models.PositiveSmallIntegerField()
    created = models.DateTimeField(default=timezone.now)


class Lane(models.Model):
    """One queue of tasks. Tickets only grow, so a cursor into it only moves forward."""

    # Slots that were skipped or abandoned come first, so that their comments finish.
    RETURNED, NORMAL = 100, 0

    round = models.ForeignKey(Round, models.CASCADE, related_name="lanes")
    language = models.CharField(max_length=16)
    priority = models.SmallIntegerField()
    last_ticket = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "language", "priority"], name="one_lane")]


class Task(models.Model):
    """A comment in a round. Always: open slots + leased assignments + votes counted = required."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="tasks", db_index=False)
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="tasks", db_index=False)
    # Copied from the comment, so that progress and agreement are read from one index.
    state = models.CharField(max_length=8, choices=Comment.State)
    language = models.CharField(max_length=16)

    # No lane means that it is not offered to anyone.
    lane = models.ForeignKey(Lane, models.PROTECT, null=True, db_index=False)
    ticket = models.BigIntegerField(default=0)
    required = models.PositiveSmallIntegerField()
    open_slots = models.PositiveSmallIntegerField()
    finished = models.BooleanField(default=False)
    # Its votes have been shown in a session, and can no longer be corrected.
    revealed = models.BooleanField(default=False)

    # The counted votes' choices, sorted and joined by "|"; and those of them that were independent.
    pattern = models.TextField(default="")
    blind_pattern = models.TextField(default="")
    # The choice in a file's label column.
    given = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["comment", "round"], name="one_task")]
        indexes = [
            models.Index(fields=["lane", "ticket"], condition=Q(open_slots__gt=0), name="task_queue"),
            models.Index(
                fields=["round", "state", "language", "finished", "given", "pattern", "blind_pattern"],
                name="task_tally",
            ),
        ]


class Assignment(models.Model):
    class State(models.TextChoices):
        LEASED = "leased"
        DONE = "done"
        SKIPPED = "skipped"
        # The slot went back to the queue. The member may be offered it again, and may still vote late.
        EXPIRED = "expired"

    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    # An index on the member alone tempts PostgreSQL into scanning all of a fast annotator's work.
    member = models.ForeignKey(Member, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=8, choices=State)
    # Seconds since 1970.
    expires = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "member"], name="one_assignment")]
        indexes = [
            models.Index(fields=["member"], condition=Q(state="leased"), name="assignment_leased"),
            models.Index(fields=["task"], condition=Q(state="skipped"), name="assignment_skipped"),
        ]


class Cursor(models.Model):
    """The last ticket in a lane that a member has been past."""

    member = models.ForeignKey(Member, models.CASCADE, db_index=False)
    lane = models.ForeignKey(Lane, models.CASCADE, db_index=False)
    ticket = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "lane"], name="one_cursor")]


class Vote(models.Model):
    """Never deleted, and its choice never changes. Only its standing does."""

    class Standing(models.TextChoices):
        COUNTED = "counted"
        # Its annotator corrected it with a later vote.
        SUPERSEDED = "superseded"
        # It arrived after its slot had gone to someone else, or was a file's second vote by one person.
        EXTRA = "extra"

    task = models.ForeignKey(Task, models.CASCADE, related_name="votes")
    member = models.ForeignKey(Member, models.PROTECT, related_name="votes", db_index=False)
    choice = models.TextField()
    standing = models.CharField(max_length=10, choices=Standing)
    # False if its annotator had seen others' votes or a decision on this comment or a copy.
    blind = models.BooleanField(default=True)
    request_id = models.CharField(max_length=100, default="")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "member"], condition=Q(standing="counted"), name="one_vote")
        ]


class Exposure(models.Model):
    """The member has been shown others' votes, or a decision, on the comment."""

    comment = models.ForeignKey(Comment, models.CASCADE, db_index=False)
    member = models.ForeignKey(Member, models.CASCADE, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "comment"], name="one_exposure")]
