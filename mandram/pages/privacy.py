"""The review queue, masking a name everywhere, and erasure. Names travel in POST bodies, never in an address."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.listing import held_comments
from corpus.models import Comment, Member
from corpus.privacy import MASKS, doubtful_spans
from mandram import curation

EXAMPLES = 10


def _marked(text: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is what the scrubber doubted."""
    pieces, at = [], 0
    for start, end in sorted(doubtful_spans(text)):
        pieces += [(text[at:start], False), (text[max(start, at) : end], True)]
        at = max(at, end)
    return [piece for piece in [*pieces, (text[at:], False)] if piece[0]]


@project_page(COORDINATORS)
def review(request: HttpRequest, member: Member) -> HttpResponse:
    held, form = held_comments(member.project), request.POST
    if request.method == "POST":
        comment = get_object_or_404(member.project.comments, pk=whole_number(form, "id"))
        action = form.get("action", "")
        if action.startswith("mask"):
            curation.mask_span(comment, form.get("span", ""), form.get("mask", ""))
        # With a second doubt left in it, the comment stays on screen.
        if action == "clear" or (
            action == "mask-and-clear" and not doubtful_spans(member.project.comments.get(pk=comment.pk).text)
        ):
            curation.clear_comment(comment)
        return redirect(f"{request.path}?from={comment.pk}")
    ordered = held.order_by("pk")
    shown = ordered.filter(pk__gte=whole_number(request.GET, "from", 0)).first() or ordered.first()
    context: dict[str, object] = {"comment": shown, "left": held.count(), "masks": MASKS}
    if shown:
        pieces = _marked(shown.text)
        doubt = next((text for text, doubtful in pieces if doubtful), "")
        likely = next((mask for mask in MASKS if mask.strip("[]").lower() in shown.held_reason.split()), "")
        context |= {"pieces": pieces, "doubt": doubt, "likely_mask": likely}
    return render(request, "comments/review.html", context)


@project_page(COORDINATORS)
def privacy(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method != "POST":
        return render(request, "comments/privacy.html")
    name = request.POST.get("name", "")
    if "confirm" in request.POST:
        masked = curation.mask_name(member.project, name)
        messages.success(request, f"Masked the name in {masked:,} comment{'s' * (masked != 1)}.")
        return redirect(request.path)
    texts = list(curation.comments_naming(member.project, name).values())
    return render(request, "comments/mask.html", {"name": name, "total": len(texts), "texts": texts[:EXAMPLES]})


@require_POST
@project_page(COORDINATORS)
def erase(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, request.POST
    request.section = "privacy"  # type: ignore[attr-defined]
    asked = {
        field: form[field] for field in ("id", "origin_id", "author", "whole_author") if form.get(field, "").strip()
    }
    plan = curation.plan_erasure(
        project,
        ids=[whole_number(form, "id")] if "id" in asked else [],
        origin_ids=form.getlist("origin_id") if "origin_id" in asked else [],
        names=form.getlist("author") if "author" in asked else [],
        whole_author="whole_author" in asked,
    )
    if "confirm" not in form:
        texts = Comment.objects.filter(pk__in=plan.comments[:EXAMPLES]).values_list("text", flat=True)
        return render(request, "comments/erase.html", {"plan": plan, "asked": asked, "texts": texts})
    job = curation.erase(project, plan)
    versions = ", ".join(map(str, plan.releases))
    affected = f"Releases affected: {versions}. Download them again, and tell whoever has a copy." if versions else ""
    messages.success(request, f"Erased {len(plan.comments):,} comment{'s' * (len(plan.comments) != 1)}. {affected}")
    return redirect(reverse("job", args=[project.slug, job.pk]))


urlpatterns = [
    path("review/", review, name="review"),
    path("privacy/", privacy, name="privacy"),
    path("privacy/erase/", erase, name="erase"),
]
