from django.db import models
from django.db.models import Q
from django.utils import timezone

from corpus.models import Comment, Member, Project


class Scheme(models.Model):
    """How a project is labelled."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="scheme")
    # The taxonomy, as JSON kept as text so that it can key the cache of parsed ones; and its guidelines' version.
    definition = models.TextField()
    version = models.IntegerField(default=1)
    # Comments shown on each side of the one being labelled.
    span = models.PositiveSmallIntegerField(default=2)
    # The percentage of practice items to get right; 0 for no pass mark.
    pass_mark = models.PositiveSmallIntegerField(default=0)
    # About one comment in this many is a gold one, while any is left.
    gold_every = models.PositiveSmallIntegerField(default=20)
    # How many agreeing votes settle a label (0 for all of them), and the rule for votes that came in files.
    agreeing = models.PositiveSmallIntegerField(default=0)
    imported_rule = models.CharField(max_length=12, default="unanimous")
    # The counts of annotators' backgrounds that were last shown, and who had answered by then.
    background = models.JSONField(default=dict)
    support_url = models.URLField(default="https://findahelpline.com")


class Guideline(models.Model):
    """One version of everything that annotators are told."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="guidelines")
    version = models.IntegerField()
    definition = models.TextField()
    text = models.TextField(default="")
    # For each language, lines of "term: meaning".
    glossary = models.JSONField(default=dict)
    change = models.TextField(default="")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_guideline_version")]


class Labeller(models.Model):
    """A member's standing, preferences and running totals as someone who labels."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="labeller")
    guideline_seen = models.IntegerField(default=0)
    practice_attempts = models.IntegerField(default=0)
    trained = models.BooleanField(default=False)
    paused = models.BooleanField(default=False)
    set_aside = models.BooleanField(default=False)

    own_limit = models.PositiveIntegerField(null=True)
    break_minutes = models.PositiveSmallIntegerField(default=30)
    blur = models.BooleanField(default=False)
    # Optional answers about themselves. Only `background.py` reads them, and only in aggregate.
    background = models.JSONField(default=dict)

    votes = models.IntegerField(default=0)
    seconds = models.FloatField(default=0)
    # The latest day of work (an ordinal date) and its votes, for the daily limit.
    day = models.IntegerField(default=0)
    day_votes = models.IntegerField(default=0)
    last_vote = models.FloatField(default=0)
    # Votes in a row that came too fast for the comment to have been read, and how many long runs there have been.
    haste = models.IntegerField(default=0)
    hasty_runs = models.IntegerField(default=0)
    since_gold = models.IntegerField(default=0)


class Round(models.Model):
    class Kind(models.TextChoices):
        PILOT = "pilot"
        MAIN = "main"
        RELABEL = "relabel"
        # Holds the labels and votes that came in files. Nothing in it is routed.
        IMPORTED = "imported"
        # Holds comments with known answers, which everyone gets and which count toward nothing.
        GOLD = "gold"

    ROUTED = (Kind.PILOT, Kind.MAIN, Kind.RELABEL)

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100)
    required = models.PositiveSmallIntegerField()
    paused = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)


class Lane(models.Model):
    """One queue of tasks. Tickets only grow, so a cursor into it only moves forward."""

    # Slots that were skipped or abandoned come first, so that their comments finish.
    RETURNED, FIRST, STEERED, NORMAL = 100, 10, 5, 0

    round = models.ForeignKey(Round, models.CASCADE, related_name="lanes")
    language = models.CharField(max_length=16)
    priority = models.SmallIntegerField()
    last_ticket = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "language", "priority"], name="one_lane")]


class Task(models.Model):
    """A comment in a round. Always: open slots + leased assignments + votes counted = required."""

    class Drawn(models.TextChoices):
        ORDER = "order", "In the order of the files"
        RANDOM = "random", "At random"
        KEYWORDS = "keywords", "By keywords"
        MODEL = "model", "By a model, as likely to be of a rare class"
        COORDINATOR = "coordinator", "Put first by a coordinator"
        IMPORTED = "imported", "Came with a label or votes"

    round = models.ForeignKey(Round, models.CASCADE, related_name="tasks", db_index=False)
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="tasks", db_index=False)
    # Copied from the comment, so that progress and agreement are read from one index.
    state = models.CharField(max_length=8, choices=Comment.State)
    language = models.CharField(max_length=16)

    # No lane means that it is not offered to anyone.
    lane = models.ForeignKey(Lane, models.PROTECT, null=True, db_index=False)
    ticket = models.BigIntegerField(default=0)
    priority = models.SmallIntegerField(db_default=Lane.NORMAL)
    drawn = models.CharField(max_length=12, choices=Drawn, db_default=Drawn.ORDER)
    required = models.PositiveSmallIntegerField()
    # How many of those were added because its votes were split. Their votes are not independent.
    extra = models.PositiveSmallIntegerField(db_default=0)
    open_slots = models.PositiveSmallIntegerField()
    finished = models.BooleanField(default=False)
    # Its votes have been shown in a session, and can no longer be corrected.
    revealed = models.BooleanField(db_default=False)
    # The comment has gone on to a later round, or become a gold or practice item.
    replaced = models.BooleanField(db_default=False)

    # The counted votes' choices, sorted and joined by "|"; and those of them that were independent.
    pattern = models.TextField(default="")
    blind_pattern = models.TextField(default="")
    # The independent votes again, as "member:choice"; the day of the last (UTC), and their guideline version if
    # they share one. They let agreement by annotator and over time come from an index too.
    signed_pattern = models.TextField(db_default="")
    day = models.CharField(max_length=10, db_default="")
    guideline = models.IntegerField(db_default=0)
    # The choice in a file's label column.
    given = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["comment", "round"], name="one_task")]
        indexes = [
            models.Index(fields=["lane", "ticket"], condition=Q(open_slots__gt=0), name="task_queue"),
            models.Index(
                fields=["round", "replaced", "state", "language", "finished", "given", "pattern", "blind_pattern"],
                name="task_tally",
            ),
            models.Index(
                fields=["round", "replaced", "state", "language", "signed_pattern"],
                condition=Q(signed_pattern__gt=""),
                name="task_signed",
            ),
            models.Index(
                fields=["round", "state", "language", "day", "guideline", "blind_pattern"],
                condition=Q(day__gt=""),
                name="task_dated",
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
        # A coordinator set its annotator's work aside.
        ASIDE = "aside"

    task = models.ForeignKey(Task, models.CASCADE, related_name="votes")
    member = models.ForeignKey(Member, models.PROTECT, related_name="votes", db_index=False)
    choice = models.TextField()
    standing = models.CharField(max_length=10, choices=Standing)
    # False if its annotator had seen others' votes or a decision on this comment or a copy, or if it was asked for
    # only because the earlier votes were split.
    blind = models.BooleanField(default=True)
    request_id = models.CharField(max_length=100, default="")
    # The version of the guidelines that it was given under; none if it was imported.
    guideline = models.IntegerField(null=True)
    seconds = models.FloatField(db_default=0)
    unsure = models.BooleanField(db_default=False)
    note = models.TextField(db_default="")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "member"], condition=Q(standing="counted"), name="one_vote")
        ]
        indexes = [
            models.Index(fields=["member", "created"], name="vote_member"),
            models.Index(fields=["member"], condition=Q(standing="aside"), name="vote_aside"),
            models.Index(fields=["task"], condition=Q(unsure=True), name="vote_unsure"),
        ]


class Exposure(models.Model):
    """The member has been shown others' votes, or a decision, on the comment. With no member, everyone has."""

    comment = models.ForeignKey(Comment, models.CASCADE)
    member = models.ForeignKey(Member, models.CASCADE, null=True, db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "comment"], name="one_exposure")]


class Flag(models.Model):
    """An annotator's report that a comment is in the wrong language or has personal data. It is not a vote."""

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="flags")
    member = models.ForeignKey(Member, models.PROTECT, related_name="flags")
    # The language that it is really in; empty for personal data.
    language = models.CharField(max_length=16)
    request_id = models.CharField(max_length=100)
    created = models.DateTimeField(default=timezone.now)


class Example(models.Model):
    """A comment with a known answer: for practice, or mixed unseen into the work as gold."""

    class Use(models.TextChoices):
        PRACTICE = "practice"
        GOLD = "gold"

    project = models.ForeignKey(Project, models.CASCADE, related_name="examples")
    use = models.CharField(max_length=8, choices=Use)
    # A practice item may be written by the coordinator, and then has text of its own.
    comment = models.OneToOneField(Comment, models.CASCADE, null=True, related_name="example")
    text = models.TextField(default="")
    language = models.CharField(max_length=16, default="")
    choice = models.TextField()
    explanation = models.TextField(default="")


class PracticeAnswer(models.Model):
    example = models.ForeignKey(Example, models.CASCADE, related_name="answers")
    member = models.ForeignKey(Member, models.CASCADE, related_name="practice_answers")
    choice = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["example", "member"], name="one_practice_answer")]
