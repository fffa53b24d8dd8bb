"""Who is at work, and who else could give a task an independent vote."""

from django.db.models import Q, QuerySet

from annotation.models import Exposure, Task
from annotation.seats import readable_languages
from corpus.models import Member, Project, Role


def labellers(project: Project) -> QuerySet[Member]:
    """Those who can be expected to label: annotators, and anyone else who has begun."""
    members = project.members.filter(active=True, user__isnull=False).exclude(labeller__paused=True)
    return members.filter(Q(role=Role.ANNOTATOR) | Q(labeller__votes__gt=0))


def spare_readers(task_id: int) -> int:
    """Those at work who read its language, have not had it, and have seen no votes or decision on it or a copy."""
    task = Task.objects.select_related("comment", "round__project").get(pk=task_id)
    project = task.round.project
    exposed = set(Exposure.objects.filter(comment__group=task.comment.group).values_list("member", flat=True))
    if None in exposed:
        return 0
    working = labellers(project).filter(consented__isnull=False)
    free = working.exclude(pk__in=task.assignments.exclude(state="expired").values("member")).exclude(pk__in=exposed)
    return sum(
        task.language in readable_languages(own, project.languages) for own in free.values_list("languages", flat=True)
    )
