"""Annotators' optional answers about themselves, which leave this file only as counts that single nobody out."""

from collections import Counter

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from annotation.models import Labeller
from corpus.models import Project

QUESTIONS: dict[str, tuple[Promise, dict[str, Promise]]] = {
    "gender": (_("Gender"), {"woman": _("Woman"), "man": _("Man"), "another": _("Non-binary or another")}),
    "education": (
        _("Education"),
        {"school": _("School"), "graduate": _("First degree"), "postgraduate": _("Postgraduate")},
    ),
    "schooling": (_("Language of schooling"), {"english": _("English"), "other": _("Another language")}),
    "community": (_("Are you LGBT+?"), {"yes": _("Yes"), "no": _("No")}),
}
FEWEST = 3


def summarise_background(project: Project) -> list[tuple[Promise, list[tuple[Promise, int]]]]:
    """Each question's counts. One is shown only if it covers a few people and leaves a few out."""
    answers = list(Labeller.objects.filter(member__project=project).values_list("background", flat=True))
    people = project.members.filter(active=True, user__isnull=False, consented__isnull=False).count()
    summary = []
    for name, (question, options) in QUESTIONS.items():
        counts = Counter(each.get(name) for each in answers)
        if shown := [(text, counts[key]) for key, text in options.items() if FEWEST <= counts[key] <= people - FEWEST]:
            summary.append((question, shown))
    return summary


def count_answered(project: Project) -> int:
    return sum(map(bool, Labeller.objects.filter(member__project=project).values_list("background", flat=True)))
