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
    # A facilitator's command raises the version. Re-votes and arrivals raise only `activity`, so that they
    # refresh every screen without making the facilitator's next command stale.
    version = models.IntegerField(default=0)
    activity = models.IntegerField(default=0)
    participants = models.ManyToManyField(Member, related_name="sessions")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_session_number")]


class AgendaItem(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="agenda")
    task = models.ForeignKey(Task, models.CASCADE, related_name="agenda_items")
    position = models.IntegerField()
    # Which re-vote is under way, and whether its ballots have been shown.
    poll = models.IntegerField(default=1)
    revealed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "position"], name="one_agenda_position")]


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

    task = models.ForeignKey(Task, models.CASCADE, related_name="decisions")
    session = models.ForeignKey(Session, models.PROTECT, related_name="decisions")
    by = models.ForeignKey(Member, models.PROTECT)
    # Empty means that no agreement was reached.
    choice = models.TextField()
    reason = models.TextField(default="")
    current = models.BooleanField(default=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task"], condition=Q(current=True), name="one_decision")]
