"""A learning curve for each class of a release, to tell whether more labelling would pay."""

from typing import Any

from baselines.steering.studying import parts_of, study_each
from corpus import jobs
from corpus.errors import Refused
from corpus.models import ALL, Job
from releases.models import Release
lazy from baselines.steering.steps import draw_curves

# A smaller gain in F1 from a thousand labels is not worth what they cost.
WORTHWHILE = 0.01
# A range wider than this says nothing.
VAGUE = 0.1
WIDTH, HEIGHT, LEFT, TOP = 250, 120, 34, 10


def run_curves(job: Job) -> dict[str, Any]:
    release = Release.objects.get(pk=job.params["release"])
    languages = job.project.languages or [ALL]
    parts = []
    for levels in parts_of(release, job.params["level"]):
        # With no level named, the coarsest that has something to tell apart.
        usable = [part for part in levels if len(set(part.labels)) > 1 and len(set(part.folds)) > 1]
        parts += [part for part in usable[-1:] if part.language in languages]
    if not parts:
        raise Refused("There is no curve to draw: no language in this release has two classes in two folds.")
    step, rows = "Training on growing shares of the labels", []
    jobs.report(job, step, 0, len(parts))
    calls = ((part, (part.labelled([row.group for row in part.rows]), part.folds)) for part in parts)
    for done, (part, curves) in enumerate(study_each(release, draw_curves, calls), 1):
        jobs.report(job, step, done, len(parts))
        shared = {"language": part.language, "level": part.level.name, "sizes": curves["sizes"], "more": curves["more"]}
        rows += [
            shared | {"label": key, "advice": _advice(curve)} | curve
            for key, curve in zip(part.level.keys, curves["classes"], strict=True)
            if curve["members"]
        ]
    return {"version": release.version, "results": rows}


def _advice(curve: dict[str, Any]) -> str:
    if not (forecast := curve["forecast"]):
        return str(curve["note"])
    if forecast["high"] < WORTHWHILE:
        return "It has levelled off."
    if forecast["low"] > 0:
        return "More labels should help."
    if forecast["high"] - forecast["low"] > VAGUE:
        return "Too unsteady to tell, which usually means that the class needs more examples."
    return "More labels may help a little."


def chart_of(curve: dict[str, Any]) -> dict[str, Any]:
    """Where its points go in the SVG. The forecast fans out from the last."""
    end = max(curve["sizes"][-1] + curve["more"] * bool(curve["forecast"]), 1)

    def point(size: float, f1: float) -> str:
        return f"{LEFT + WIDTH * size / end:.1f},{TOP + HEIGHT * (1 - min(max(f1, 0), 1)):.1f}"

    points, now = list(map(point, curve["sizes"], curve["f1"], strict=True)), curve["f1"][-1]
    ahead = {name: point(end, now + change) for name, change in (curve["forecast"] or {}).items()}
    return {"points": points, "dots": [each.split(",") for each in points], "now": points[-1], "end": end, **ahead}
