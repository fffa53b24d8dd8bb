"""Browsing the corpus."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from adjudication.labels import settled_labels
from annotation.queueing import hold_comment
from annotation.rounds import prioritise
from annotation.schemes import taxonomy_of
from annotation.votes import record_exposure
from corpus import listing
from corpus.access import COORDINATORS, project_page
from corpus.context import speaker_letter
from corpus.forms import whole_number
from corpus.models import Comment, Member
from corpus.privacy import MASKS
from corpus.projects import comment_languages
from mandram import curation
from mandram.finding import STATES, matching, page_of_matches

PAGE = 50
UNLABELLED = {"unresolved": "In dispute", "dawid-skene": "Estimated at release"}


def _with_labels(member: Member, comments: Sequence[Comment]) -> list[dict[str, Any]]:
    taxonomy = taxonomy_of(member.project)
    labels = settled_labels(member.project, [comment.pk for comment in comments])
    record_exposure(member, list(labels))
    return [
        {
            "comment": comment,
            "speaker": speaker_letter(comment.speaker),
            "label": comment.pk in labels
            and (taxonomy.describe(labels[comment.pk].choice) or UNLABELLED[labels[comment.pk].rule]),
        }
        for comment in comments
    ]


@project_page(COORDINATORS)
def comments(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        found = matching(project, request.GET)
        if "all" not in request.POST:
            found = found.filter(pk__in=[whole_number({"id": pk}, "id") for pk in request.POST.getlist("id")])
        action = request.POST.get("action", "")
        if action in ("first", "normal"):
            changed = prioritise(project, found, first=action == "first")
        else:
            changed = curation.set_language(project, found, action)
        messages.success(request, f"Changed {changed:,} comment{'s' * (changed != 1)}.")
        return redirect(request.get_full_path())
    ids, total = page_of_matches(project, request.GET, whole_number(request.GET, "after", 0), PAGE + 1)
    shown = list(Comment.objects.filter(pk__in=ids[:PAGE]).select_related("source").order_by("pk"))
    context = {
        "rows": _with_labels(member, shown),
        "total": total,
        "after": ids[PAGE - 1] if len(ids) > PAGE else None,
        "languages": comment_languages(project),
        "sources": project.sources.order_by("pk")[:300],
        "labels": taxonomy_of(project).walk(),
        "states": STATES,
    }
    return render(request, "comments/list.html", context)


@project_page(COORDINATORS)
def comment_page(request: HttpRequest, member: Member, pk: int) -> HttpResponse:
    project = member.project
    comment = get_object_or_404(project.comments, pk=pk)
    if request.method == "POST":
        form = request.POST
        if "span" in form:
            curation.mask_span(comment, form.get("span", ""), form.get("mask", ""))
        elif "hold" in form:
            hold_comment(comment, "held by a coordinator")
        elif "clear" in form:
            curation.clear_comment(comment)
        else:
            curation.set_language(project, Comment.objects.filter(pk=pk), form.get("language", ""))
        return redirect(request.path)
    thread = Comment.objects.filter(thread=comment.thread)
    near = thread.filter(position__range=(comment.position - PAGE, comment.position + PAGE)).order_by("position")
    context = {
        "comment": comment,
        "rows": _with_labels(member, list(near)),
        "size": thread.count(),
        "copies": Comment.objects.filter(group=comment.group).exclude(pk=pk).exclude(state="erased").count(),
        "languages": comment_languages(project),
        "masks": MASKS,
    }
    return render(request, "comments/thread.html", context)


@project_page(COORDINATORS)
def sources(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        source = get_object_or_404(project.sources, pk=whole_number(request.POST, "source"))
        if "restore" in request.POST:
            messages.success(request, f"Brought back {curation.restore_source(source):,} comments.")
        else:
            excluded = curation.exclude_source(source, request.POST.get("reason", ""))
            messages.success(request, f"Excluded {excluded:,} comments from labelling and from releases.")
        return redirect(request.get_full_path())
    after = whole_number(request.GET, "after", 0)
    shown, sizes = list(project.sources.filter(pk__gt=after).order_by("pk")[: PAGE + 1]), listing.corpus_sizes(project)
    held = listing.source_sizes(shown[:PAGE])
    context = {
        "sources": [(source, held[source.pk]) for source in shown if source.pk in held],
        "after": shown[PAGE - 1].pk if len(shown) > PAGE else None,
        "sizes": sizes,
        "total": {count: sum(row[count] for row in sizes) for count in ("comments", "words", "letters")},
    }
    return render(request, "comments/sources.html", context)


urlpatterns = [
    path("comments/", comments, name="comments"),
    path("comments/<int:pk>/", comment_page, name="comment"),
    path("sources/", sources, name="sources"),
]
