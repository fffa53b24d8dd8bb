from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Task
from corpus.models import Member, Project


class Session(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="sessions")
    number = models.IntegerField()
    call_url = models.URLField(default="")
    created = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True)
    # The agenda position on everyone's screen.
    position = models.IntegerField(default=0)
    # Whether first votes are shown with who gave them.
    show_names = models.BooleanField(default=False)
    # Until then, people vote on the whole agenda in their own time.
    deadline = models.DateTimeField(null=True)
    # A facilitator's command raises the version. Remarks raise `talk`, and ballots and arrivals `turnout`, which
    # refresh screens without making the facilitator's next command stale.
    version = models.IntegerField(default=0)
    talk = models.IntegerField(default=0)
    turnout = models.IntegerField(default=0)
    participants = models.ManyToManyField(Member, related_name="sessions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_session_number")]

    @property
    def at_own_pace(self) -> bool:
        return bool(self.deadline and not self.closed and timezone.now() < self.deadline)


class AgendaItem(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="agenda")
    task = models.ForeignKey(Task, models.CASCADE, related_name="agenda_items")
    position = models.IntegerField()
    # Which re-vote is under way, and whether its ballots have been shown.
    poll = models.IntegerField(default=1)
    revealed = models.BooleanField(default=False)
    deferred = models.BooleanField(default=False)
    # The ids of earlier decisions on similar comments; None until it is first shown.
    similar = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "position"], name="one_agenda_position")]

    @property
    def takes_ballots(self) -> bool:
        past_deadline = self.poll == 1 and self.session.deadline and not self.session.at_own_pace
        return not self.revealed and not past_deadline


class Remark(models.Model):
    item = models.ForeignKey(AgendaItem, models.CASCADE, related_name="remarks")
    member = models.ForeignKey(Member, models.PROTECT)
    text = models.TextField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]


class Ballot(models.Model):
    """A re-vote in a session. It guides the discussion and never counts toward alpha."""

    item = models.ForeignKey(AgendaItem, models.CASCADE, related_name="ballots")
    member = models.ForeignKey(Member, models.PROTECT)
    poll = models.IntegerField()
    choice = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "poll", "member"], name="one_ballot")]


class Decision(models.Model):
    """A dispute's outcome, kept apart from its votes. A later one replaces it, and it stays as history."""

    class Mark(models.TextChoices):
        PRECEDENT = "precedent"
        GAP = "gap", "Gap in the guidelines"

    task = models.ForeignKey(Task, models.CASCADE, related_name="decisions")
    session = models.ForeignKey(Session, models.PROTECT, related_name="decisions")
    by = models.ForeignKey(Member, models.PROTECT)
    # Empty means that no agreement was reached.
    choice = models.TextField()
    reason = models.TextField(default="")
    mark = models.CharField(max_length=10, choices=Mark, default="")
    current = models.BooleanField(default=True)
    reopened = models.DateTimeField(null=True)
    reopened_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task"], condition=Q(current=True), name="one_decision")]
