from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from adjudication.views.disputes import RuleForm
from annotation.schemes import create_project, taxonomy_of
from annotation.taxonomy import from_file, from_names, presets
from annotation.views.instructing import TrainingForm
from annotation.views.managing import SettingsForm
from corpus.access import EVERYONE, may_create_projects, signed_in
from corpus.accounts import add_member
from corpus.errors import Refused
from corpus.jobs import job_status
from corpus.models import Project, Role
from mandram.api import shapes
from mandram.api.routes import Call, route
from mandram.api.shapes import Choice, Count, Text, Time, fields_in, fields_of, shape, texts
from mandram.configuring import change_settings

FORMS = (SettingsForm, TrainingForm, RuleForm)
Membership = shape("Membership", project=Text(), name=Text(), role=Text())
Settings = shape("Settings", project=Text(), name=Text(), languages=texts(), levels=texts(), **fields_of(*FORMS))
Event = shape("Event", id=Count(), created=Time(), actor=Text(), action=Text(), detail=Text())


def _settings(project: Project) -> dict[str, Any]:
    own = {name: getattr(project, name) for name in ("name", "languages", "annotators", "daily_limit")}
    levels = [level.name for level in taxonomy_of(project).levels]
    return fields_in(project.scheme, Settings, project=project.slug, levels=levels, **own)


@route("GET", "/projects/", lists=Membership, roles=EVERYONE)
def list_projects(call: Call) -> Any:
    """The caller's."""
    return call.page(
        signed_in(call.request).memberships.filter(active=True).select_related("project"),
        lambda rows: ({"project": each.project.slug, "name": each.project.name, "role": each.role} for each in rows),
    )


@route(
    "POST",
    "/projects/",
    {
        "name": Text(max_length=100),
        "preset": Choice(list(presets()), required=False),
        "labels": texts(required=False),
        "taxonomy": Text(required=False, help_text="A taxonomy file's TOML."),
        "languages": texts(default=list),
        "annotators": Count(default=3),
    },
    answers=Settings,
    status=201,
)
def add_project(call: Call) -> Any:
    """Give one of `preset`, `labels` and `taxonomy`. The caller becomes its coordinator."""
    user, data = signed_in(call.request), call.data
    if not may_create_projects(user):
        raise PermissionDenied
    match [(name, data[name]) for name in ("preset", "labels", "taxonomy") if name in data]:
        case [("preset", name)]:
            taxonomy = presets()[name]
        case [("labels", names)]:
            taxonomy = from_names(names)
        case [("taxonomy", text)]:
            taxonomy = from_file(text.encode())
        case _:
            raise Refused("Give one of `preset`, `labels` and `taxonomy`.")
    project = create_project(data["name"], taxonomy, data["languages"], data["annotators"])
    add_member(project, user.username, Role.COORDINATOR)
    return _settings(project)


@route("GET", "", answers=Settings)
def get_settings(call: Call) -> Any:
    return _settings(call.project)


@route("PATCH", "", fields_of(*FORMS, required=False), answers=Settings)
def set_settings(call: Call) -> Any:
    change_settings(call.project, call.data)
    return _settings(Project.objects.get(pk=call.project.pk))


@route("GET", "jobs/", lists=shapes.Job)
def list_jobs(call: Call) -> Any:
    return call.page(call.project.jobs.all(), lambda rows: (fields_in(each, shapes.Job) for each in rows))


@route("GET", "jobs/<int:job>/", answers=shapes.Job)
def get_job(call: Call, job: int) -> Any:
    """Ask again until its `state` is done or failed."""
    return fields_in(job_status(get_object_or_404(call.project.jobs, pk=job))["job"], shapes.Job)


@route("GET", "log/", lists=Event)
def list_events(call: Call) -> Any:
    """The audit log."""
    return call.page(call.project.events.all(), lambda rows: (fields_in(each, Event) for each in rows))
