"""From the invitation to the first comment: the content warning, the guidelines, and practice."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import get_language

from annotation import examples
from annotation.guidelines import as_html, as_shown, current_guideline, differences, glossary_terms, shown_taxonomy
from annotation.labellers import labeller_of, record_consent
from annotation.models import Labeller
from annotation.pad import label_pad
from annotation.quality import is_right
from annotation.schemes import parse
from annotation.withdrawn import without_withdrawn
from corpus.access import EVERYONE, View, project_page
from corpus.context import in_context
from corpus.forms import whole_number
from corpus.models import Member


def after_consent(view: View) -> View:
    """Puts the content warning in front of a page that shows comments, until it has been accepted."""

    @wraps(view)
    def page(request: HttpRequest, member: Member, **kwargs: Any) -> HttpResponseBase:
        if member.consented:
            return view(request, member, **kwargs)
        if "consent" in request.POST:
            record_consent(member.pk)
            return redirect(request.path)
        return render(request, "annotation/consent.html")

    return page


def next_lesson(member: Member, labeller: Labeller) -> str:
    """The page that they must see before labelling, if there is one."""
    # The first version has only the labels' definitions, which the labelling page shows itself.
    if member.project.scheme.version > max(labeller.guideline_seen, 1):
        return "guidelines"
    if not labeller.trained and not labeller.votes and not examples.practice_score(member).passed:
        return "practice"
    return ""


@project_page(EVERYONE)
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    project, labeller = member.project, labeller_of(member)
    current = current_guideline(project)
    if request.method == "POST":
        seen = min(whole_number(request.POST, "version"), current.version)
        Labeller.objects.filter(member=member).update(guideline_seen=seen)
        return redirect("label", project.slug)
    version = whole_number(request.GET, "version", current.version)
    hide = without_withdrawn(project)
    shown = as_shown(get_object_or_404(project.guidelines, version=version), hide)
    unread = shown == current and current.version > max(labeller.guideline_seen, 1)
    since = max(labeller.guideline_seen, labeller.votes > 0) if unread else shown.version - 1
    earlier = project.guidelines.filter(version=since).first()
    between = project.guidelines.filter(version__gt=since, version__lte=shown.version).order_by("version")
    context = {
        "guideline": shown,
        "html": as_html(shown.text),
        "pad": label_pad(parse(shown.definition)),
        "glossary": [(code, glossary_terms(lines)) for code, lines in shown.glossary.items()],
        "unread": unread,
        "changes": differences(as_shown(earlier, hide), shown) if earlier else [],
        "notes": [hide(each.change) for each in between.exclude(change="")],
        "versions": range(1, current.version + 1),
    }
    return render(request, "annotation/guidelines.html", context)


@project_page(EVERYONE)
@after_consent
def practice(request: HttpRequest, member: Member) -> HttpResponse:
    hide = without_withdrawn(member.project)
    items, taxonomy = examples.practice_items(member), shown_taxonomy(member.project, hide)
    if "again" in request.POST:
        examples.practise_again(member)
        return redirect(request.path)
    if request.method == "POST":
        asked = get_object_or_404(items, pk=whole_number(request.POST, "example"))
        examples.answer_practice(member, asked, request.POST.getlist("labels"))
        return redirect(f"{request.path}?answered={asked.pk}")

    answers = member.practice_answers.filter(example__in=items)
    answer = answers.filter(example=whole_number(request.GET, "answered", 0)).first()
    example = answer.example if answer else items.exclude(answers__member=member).first()
    context: dict[str, Any] = {"score": examples.practice_score(member), "example": example, "pad": label_pad(taxonomy)}
    if example:
        found = in_context([example.comment_id], member.project.scheme.span) if example.comment_id else []
        context["comment"] = found[0] if found else {"text": hide(example.text), "language": example.language}
    if answer and example:
        names = {"chosen": answer.choice, "expected": example.choice}
        context |= {name: taxonomy.describe(choice, get_language()) for name, choice in names.items()}
        context["explanation"] = hide(example.explanation)
        context["right"] = is_right(taxonomy, answer.choice, example.choice)
    return render(request, "annotation/practice.html", context)


urlpatterns = [path("guidelines/", guidelines, name="guidelines"), path("practice/", practice, name="practice")]
