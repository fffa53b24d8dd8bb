"""A project's own taxonomy."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache

from annotation.models import Round, Scheme
from annotation.taxonomy import Taxonomy
from corpus.models import Project
from corpus.projects import add_project
from corpus.sql import locked

# More slots than any project has people.
EVERYONE = 30_000


@lru_cache(maxsize=64)
def parse(definition: str) -> Taxonomy:
    return Taxonomy(json.loads(definition))


def taxonomy_of(project: Project) -> Taxonomy:
    return parse(project.scheme.definition)


def create_project(
    name: str, taxonomy: Taxonomy, languages: Sequence[str] = (), annotators: int = 3, daily_limit: int = 500
) -> Project:
    """A project with its main round open, so that labelling can start as soon as there are comments."""
    with locked(0):
        project = add_project(name, languages, annotators, daily_limit)
        Scheme.objects.create(project=project, definition=taxonomy.stored())
        project.guidelines.create(version=1, definition=taxonomy.stored())
        Round.objects.create(project=project, kind=Round.Kind.GOLD, name="Gold", required=EVERYONE)
        Round.objects.create(project=project, kind=Round.Kind.IMPORTED, name="Imported", required=0)
        Round.objects.create(project=project, kind=Round.Kind.MAIN, name="Main round", required=annotators)
    return project


def edit_definition(stored: str, edit: Callable[[str], str]) -> str:
    """Applies the edit to every definition and example of a stored taxonomy."""
    definition = json.loads(stored)
    for label in definition["labels"]:
        for words in (label, *label.get("translations", {}).values()):
            words |= {"definition": edit(str(words["definition"]))} if "definition" in words else {}
            words |= {"examples": [edit(str(each)) for each in words["examples"]]} if "examples" in words else {}
    return json.dumps(definition, ensure_ascii=False)
