from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation.agreement.details import Details
from annotation.agreement.figures import TABS
from annotation.agreement.metrics import EXPLANATIONS
from annotation.patterns import choices_in
from annotation.votes import record_exposure, spread
from corpus.access import FACILITATORS, project_page
from corpus.forms import whole_number
from corpus.models import Member
from corpus.tables import KINDS

PAGE = 30


def _details(request: HttpRequest, member: Member) -> Details:
    return Details(member.project, *(request.GET.get(name, "") for name in ("language", "level", "metric")))


@project_page(FACILITATORS)
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    tab, details = request.GET.get("tab", "overall"), _details(request, member)
    if tab not in TABS:
        raise Http404
    context: dict[str, Any] = TABS[tab](details)
    if "download" in request.GET:
        scope = [] if tab == "overall" else [details.language, details.level.name]
        return _download(request, "-".join([member.project.slug, tab, *scope, details.metric.name]), context)
    if pair := details.costliest_pair():
        context |= {"pair": pair, "pair_names": [details.taxonomy.describe(each) for each in (pair.first, pair.second)]}
    context |= {"tab": tab, "details": details, "explanation": EXPLANATIONS[details.metric.name]}
    return render(request, f"annotation/agreement/{tab if tab in ('overall', 'labels') else 'tables'}.html", context)


def _download(request: HttpRequest, stem: str, context: dict[str, Any]) -> HttpResponse:
    name, _, kind = request.GET.get("download", "").partition(".")
    table = next((each for each in context["tables"] if each.name == name), None)
    if table and kind in KINDS:
        response = HttpResponse(table.as_file(kind), content_type=f"{KINDS[kind]}; charset=utf-8")
    elif (name, kind) == ("chart", "svg") and (chart := context.get("chart")):
        response = render(request, chart["template"], {"chart": chart, "file": True}, "image/svg+xml")
    else:
        raise Http404
    response["Content-Disposition"] = f'attachment; filename="{stem}-{name}.{kind}"'
    return response


@project_page(FACILITATORS)
def confusions(request: HttpRequest, member: Member) -> HttpResponse:
    """The comments behind a cell of the coincidence matrix."""
    details, pair = _details(request, member), [request.GET.get(name, "") for name in ("first", "second")]
    tasks, after = details.tasks_with(*pair), whole_number(request.GET, "after", 0)
    page = list(tasks.filter(pk__gt=after).select_related("comment").order_by("pk")[: PAGE + 1])
    if not page:
        raise Http404
    record_exposure(member, [task.comment_id for task in page[:PAGE]])
    context = {
        "names": list(dict.fromkeys(map(details.taxonomy.describe, pair))),
        "total": tasks.count(),
        "rows": [(task.comment, spread(details.taxonomy, choices_in(task.blind_pattern))) for task in page[:PAGE]],
        "after": page[PAGE - 1].pk if len(page) > PAGE else None,
    }
    return render(request, "annotation/agreement/comments.html", context)


urlpatterns = [
    path("agreement/", agreement, name="agreement"),
    path("agreement/comments/", confusions, name="confusions"),
]
