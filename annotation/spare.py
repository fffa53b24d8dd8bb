"""Who else could give a task an independent vote. Asked only in rare cases, so it need not be quick."""

from django.db.models import Q

from annotation.models import Exposure, Task
from annotation.seats import readable_languages
from corpus.models import Role


def spare_readers(task_id: int) -> int:
    """Those at work who read its language, have not had it, and have seen no votes or decision on it or a copy."""
    task = Task.objects.select_related("comment", "round__project").get(pk=task_id)
    project = task.round.project
    exposed = set(Exposure.objects.filter(comment__group=task.comment.group).values_list("member", flat=True))
    if None in exposed:
        return 0
    working = project.members.filter(active=True, labeller__paused=False, consented__isnull=False)
    working = working.filter(Q(role=Role.ANNOTATOR) | Q(labeller__votes__gt=0))
    free = working.exclude(pk__in=task.assignments.exclude(state="expired").values("member")).exclude(pk__in=exposed)
    return sum(
        task.language in readable_languages(own, project.languages) for own in free.values_list("languages", flat=True)
    )
