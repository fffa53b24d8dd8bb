"""What lies behind a score: one model's figures and mistakes, and the terms that mark each class."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from annotation.schemes import parse
from annotation.taxonomy import Level
from baselines.charts import bar_chart, word_cloud
from baselines.datasets import level_of, read_sample
from baselines.metrics import METRICS
from baselines.mistakes import find_mistakes, show_mistakes
from baselines.models import Result
from baselines.tables import Row, settings_of
from baselines.terms import Term, telling_terms
from baselines.views.training import chosen_release
from corpus.access import COORDINATORS, project_page
from corpus.forms import whole_number
from corpus.models import ALL, Member
from releases.models import Release

PAGE = 20
TERMS = 60
# Terms are counted while the reader waits.
SAMPLED = 5000
MEANINGS = {
    "macro_f1": "The classes' F1, each class counting the same. Report this one.",
    "macro_precision": "How often a prediction is right, each class counting the same.",
    "macro_recall": "How much of a class is found, each class counting the same.",
    "weighted_f1": "The classes' F1, with large classes counting for more.",
    "weighted_precision": "Precision, with large classes counting for more.",
    "weighted_recall": "Recall, with large classes counting for more.",
    "accuracy": "The share of comments labelled wholly right.",
}


@project_page(COORDINATORS)
@require_safe
def result_page(request: HttpRequest, member: Member) -> HttpResponse:
    request.section = "baselines"  # type: ignore[attr-defined]
    results = Result.objects.filter(release__project=member.project, state=Result.State.DONE)
    result = get_object_or_404(results.select_related("release"), pk=whole_number(request.GET, "id"))
    labels, scores, spread = parse(result.release.taxonomy).labels, result.scores, Row(result).spread
    classes = [each | {"name": labels[each["key"]].name} for each in scores["per_class"]]
    asked = (request.GET.get(name, "") for name in ("missed", "invented"))
    rest, total = find_mistakes(result, whole_number(request.GET, "after", 0), PAGE + 1, *asked)
    context = {
        "result": result,
        "settings": settings_of(result),
        "metrics": [
            (name, scores[key], spread.get(key), MEANINGS[key]) for key, name in METRICS.items() if key in scores
        ],
        "classes": classes,
        "matrix": scores["confusion"] and _matrix(classes, scores["confusion"]),
        "has_predictions": result.folds.exists(),
        "total": total,
        "mistakes": show_mistakes(member, result, rest[:PAGE]),
        "after": rest[PAGE - 1].comment if len(rest) > PAGE else None,
    }
    return render(request, "baselines/result.html", context)


def _matrix(classes: list[dict[str, Any]], confusion: list[list[int]]) -> list[Any]:
    """Each count with its predicted class, and a shade from 0 to 4 for its share of the row."""
    return [
        (true, [(given, count, -(-4 * count // true["support"])) for given, count in zip(classes, counts, strict=True)])
        for true, counts in zip(classes, confusion, strict=True)
        if true["support"]
    ]


@project_page(COORDINATORS)
@require_safe
def terms_page(request: HttpRequest, member: Member) -> HttpResponse:
    if not (release := chosen_release(request, member)):
        return redirect("baselines", member.project.slug)
    languages, levels = member.project.languages or [ALL], [level["name"] for level in release.summary["levels"]]
    language, name = request.GET.get("language", languages[0]), request.GET.get("level", levels[0])
    if language not in languages or name not in levels:
        raise Http404
    level, labels = level_of(release, name), parse(release.taxonomy).labels
    classes = [
        {
            "label": labels[key],
            "colour": level.keys.index(key) % 5,
            "chart": bar_chart(terms),
            "cloud": word_cloud(terms),
        }
        for key, terms in terms_of(release, language, level).items()
    ]
    context = {"release": release, "language": language, "level": name, "classes": classes}
    if (kind := request.GET.get("download")) is None:
        return render(request, "baselines/terms.html", context | {"languages": languages, "levels": levels})
    chosen = next((each for each in classes if each["label"] == labels.get(request.GET.get("class", ""))), None)
    if not chosen or kind not in ("chart", "cloud"):
        raise Http404
    response = render(request, f"baselines/{kind}.svg", context | {"class": chosen, "file": True}, "image/svg+xml")
    filename = slugify(f"{member.project.slug} {language} {request.GET['class']} {kind}")
    response["Content-Disposition"] = content_disposition_header(True, f"{filename}.svg") or ""
    return response


def terms_of(release: Release, language: str, level: Level) -> dict[str, list[Term]]:
    return telling_terms(read_sample(release, language, level, SAMPLED), level.keys, TERMS)


urlpatterns = [
    path("baselines/result/", result_page, name="baseline-result"),
    path("baselines/terms/", terms_page, name="baseline-terms"),
]
