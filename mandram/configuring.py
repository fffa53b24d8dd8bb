"""A coordinator's changes to how a project is labelled."""

from collections.abc import Mapping
from typing import Any

from adjudication.disputes import change_consensus
from annotation.escalation import check_agreeing
from annotation.rounds import change_labelling
from corpus.models import Project


def change_settings(project: Project, values: Mapping[str, Any]) -> None:
    """Any of them at once. A refusal changes none."""
    rest, scheme = dict(values), project.scheme
    agreeing, rule = rest.pop("agreeing", scheme.agreeing), rest.pop("imported_rule", scheme.imported_rule)
    check_agreeing(agreeing, rest.get("annotators", project.annotators))
    change_labelling(project, **rest)
    if (agreeing, rule) != (scheme.agreeing, scheme.imported_rule):
        change_consensus(Project.objects.get(pk=project.pk), agreeing, rule)
