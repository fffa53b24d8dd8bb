"""Rounds, progress and agreement, and what annotators are told."""

from typing import Any

from django.shortcuts import get_object_or_404

from annotation import models
from annotation.agreement.details import Details
from annotation.agreement.figures import TABS
from annotation.agreement.metrics import EXPLANATIONS
from annotation.agreement.report import measure_project, round_progress
from annotation.examples import add_example, remove_example
from annotation.guidelines import publish
from annotation.progress import add_pace, labelling_progress, tally_tasks
from annotation.rounds import pause_round, relabel, start_pilot
from annotation.schemes import taxonomy_of
from annotation.taxonomy import from_file, split
from corpus.access import EVERYONE, FACILITATORS
from corpus.errors import Refused
from corpus.models import ALL
from mandram.api.routes import Call, route
from mandram.api.shapes import (
    Choice,
    Count,
    Figures,
    Flag,
    Id,
    Number,
    Object,
    Text,
    Time,
    fields_in,
    many,
    shape,
    texts,
)
from mandram.revising import change_taxonomy, tasks_to_relabel

Opened = shape("Opened", id=Count(), name=Text())
Round = shape(
    "Round", id=Count(), name=Text(), kind=Text(), paused=Flag(), size=Count(), finished=Count(), alphas=Object()
)
Progress = shape(
    "Progress", language=Text(), **{name: Count() for name in ("readers", "comments", "finished", "votes", "required")},
    stuck=Count(), pace=Number(), days_left=Count(allow_null=True),
)  # fmt: skip
Alpha = shape("Alpha", language=Text(), level=Text(), alpha=Number(), low=Number(), high=Number(), items=Count())
Agreement = shape("Agreement", results=many(Alpha()), withheld=many(Object()), with_set_aside=many(Alpha()))
Guideline = shape("Guideline", version=Count(), text=Text(), glossary=Object(), change=Text(), created=Time())
Taxonomy = shape("Taxonomy", version=Count(), toml=Text(), definition=Object())
Revised = shape("Revised", queued_again=Count(), examples_removed=Count())
Example = shape(
    "Example", id=Count(), use=Text(), comment=Id(allow_null=True), text=Text(), labels=texts(), explanation=Text()
)


def _based_on() -> dict[str, Any]:
    return {"based_on": Count(help_text="The version that this changes."), "change": Text(default="")}


def _example(example: models.Example) -> dict[str, Any]:
    comment = example.comment_id and str(example.comment_id)
    return fields_in(example, Example, comment=comment, labels=split(example.choice))


@route("GET", "rounds/", lists=Round)
def list_rounds(call: Call) -> Any:
    return call.page(
        [
            fields_in(row["round"], Round, **row | {"alphas": {each["level"]: each["alpha"] for each in row["alphas"]}})
            for row in round_progress(call.project)
        ]
    )


@route("PATCH", "rounds/<int:round_id>/", {"paused": Flag()})
def pause(call: Call, round_id: int) -> None:
    pause_round(get_object_or_404(call.project.rounds, pk=round_id, kind__in=models.Round.ROUTED), call.data["paused"])


@route("POST", "pilots/", {"size": Count()}, answers=Opened, status=201)
def open_pilot(call: Call) -> Any:
    """Pauses the main round."""
    return fields_in(start_pilot(call.project, call.data["size"]), Opened)


@route(
    "POST", "relabels/", {"scope": Text(help_text="all, disputed, round:ID or label:KEY")}, answers=Opened, status=201
)
def open_relabel(call: Call) -> Any:
    comments = tasks_to_relabel(call.project, call.data["scope"]).values_list("comment", flat=True)
    return fields_in(relabel(call.project, comments), Opened)


@route("GET", "progress/", lists=Progress)
def list_progress(call: Call) -> Any:
    add_pace(call.project, rows := labelling_progress(call.project, tally_tasks(call.project)))
    return call.page([fields_in(row, Progress) for row in rows])


@route(
    "GET",
    "agreement/",
    {"metric": Choice(list(EXPLANATIONS), default="nominal")},
    answers=Agreement,
    roles=FACILITATORS,
)
def get_agreement(call: Call) -> Any:
    return measure_project(call.project, tally_tasks(call.project), call.data["metric"])


@route(
    "GET",
    "agreement/tables/",
    {"by": Choice(list(TABS)), **{name: Text(default="") for name in ("language", "level", "metric")}},
    lists=Figures,
    roles=FACILITATORS,
)
def list_agreement_tables(call: Call) -> Any:
    details = Details(call.project, *(call.data[name] for name in ("language", "level", "metric")))
    return call.page([fields_in(table, Figures) for table in TABS[call.data["by"]](details)["tables"]])


@route("GET", "guidelines/", lists=Guideline, roles=EVERYONE)
def list_guidelines(call: Call) -> Any:
    return call.page(call.project.guidelines.all(), lambda rows: (fields_in(each, Guideline) for each in rows))


@route(
    "POST",
    "guidelines/",
    {
        **_based_on(),
        "text": Text(required=False, help_text="Markdown."),
        "glossary": Object(child=Text(), required=False, help_text="For each language, lines of `term: meaning`."),
    },
    answers=Guideline,
    status=201,
)
def publish_guidelines(call: Call) -> Any:
    languages = call.project.languages or [ALL]
    if not call.data.get("glossary", {}).keys() <= set(languages):
        raise Refused(f"A glossary's languages are {', '.join(languages)}.")
    return fields_in(publish(call.project, **call.data), Guideline)


@route("GET", "taxonomy/", answers=Taxonomy, roles=EVERYONE)
def get_taxonomy(call: Call) -> Any:
    taxonomy = taxonomy_of(call.project)
    return {"version": call.project.scheme.version, "toml": taxonomy.as_file(), "definition": taxonomy.definition}


@route("POST", "taxonomy/revisions/", {**_based_on(), "toml": Text()}, answers=Revised)
def revise_taxonomy(call: Call) -> Any:
    data = call.data
    queued, removed = change_taxonomy(call.project, from_file(data["toml"].encode()), data["based_on"], data["change"])
    return {"queued_again": queued, "examples_removed": removed}


@route("GET", "examples/", lists=Example)
def list_examples(call: Call) -> Any:
    """Practice and gold items."""
    return call.page(call.project.examples.all(), lambda rows: map(_example, rows))


@route(
    "POST",
    "examples/",
    {
        "use": Choice(models.Example.Use.values),
        "labels": texts(),
        "comment": Id(required=False),
        **{name: Text(default="") for name in ("explanation", "text", "language")},
    },
    answers=Example,
    status=201,
)
def make_example(call: Call) -> Any:
    """From a `comment`, or for practice from a `text` of your own."""
    data = call.data
    if "comment" in data:
        data["comment"] = get_object_or_404(call.project.comments, pk=data["comment"])
    return _example(add_example(call.project, keys=data.pop("labels"), **data))


@route("DELETE", "examples/<int:example>/")
def drop_example(call: Call, example: int) -> None:
    remove_example(get_object_or_404(call.project.examples, pk=example))
