"""Annotators' optional answers about themselves, which leave this file only as counts that single nobody out."""

from collections import Counter

from django.contrib.auth.models import User
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from annotation.models import Labeller, Scheme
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
    """Each question's counts. They change only once a few people have come or gone, or the difference would give
    away one person's answers."""
    labellers = Labeller.objects.filter(member__project=project).values_list("member", "background")
    answers = {member: given for member, given in labellers if given}
    last = Scheme.objects.get(project=project).background
    if len(answers.keys() ^ set(last.get("answered", ()))) >= FEWEST:
        last = {"answered": sorted(answers), "counts": _count(project, list(answers.values()))}
        Scheme.objects.filter(project=project).update(background=last)
    counts = last.get("counts", {})
    return [
        (question, [(options[key], size) for key, size in counts[name]])
        for name, (question, options) in QUESTIONS.items()
        if counts.get(name)
    ]


def _count(project: Project, answers: list[dict[str, str]]) -> dict[str, list[tuple[str, int]]]:
    """A count is kept only if it covers a few people and leaves a few out."""
    people = project.members.filter(active=True, user__isnull=False, consented__isnull=False).count()
    counts = {name: Counter(each.get(name) for each in answers) for name in QUESTIONS}
    return {
        name: [(key, counts[name][key]) for key in options if FEWEST <= counts[name][key] <= people - FEWEST]
        for name, (_question, options) in QUESTIONS.items()
    }


def forget_background(user: User) -> None:
    """Whoever made a recovery link can open it, and the Preferences page shows these answers."""
    Labeller.objects.filter(member__user=user).update(background={})
