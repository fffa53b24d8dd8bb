from collections.abc import Sequence
from hashlib import blake2b

from django.conf import settings
from django.db.models import Q
from django.utils.text import slugify

from corpus.errors import Refused
from corpus.hashing import Hasher
from corpus.language import OTHER, UNDETERMINED, check_code
from corpus.models import ALL, Project

FEWEST_ANNOTATORS, MOST_ANNOTATORS = 3, 25


def add_project(name: str, languages: Sequence[str], annotators: int, daily_limit: int) -> Project:
    name = " ".join(name.split())
    if not 0 < len(name) <= 100:
        raise Refused("A project's name needs 1 to 100 characters.")
    if not FEWEST_ANNOTATORS <= annotators <= MOST_ANNOTATORS:
        raise Refused(f"Each comment needs {FEWEST_ANNOTATORS} to {MOST_ANNOTATORS} annotators, not {annotators}.")
    # A name in another script leaves nothing for an address.
    slug = slugify(name)[:50] or f"study-{Project.objects.count() + 1}"
    if Project.objects.filter(Q(slug=slug) | Q(name=name)).exists():
        raise Refused(f"A project called {name} already exists.")
    return Project.objects.create(
        name=name,
        slug=slug,
        languages=list(dict.fromkeys(map(check_code, languages))),
        annotators=annotators,
        daily_limit=daily_limit,
        installation=settings.INSTALLATION,
    )


def find_project(name: str) -> Project:
    project = Project.objects.filter(Q(slug=slugify(name)) | Q(name=name)).first()
    if not project:
        known = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
        advice = f"the projects are {known}" if known else "make one with `mandram create`"
        raise Refused(f"There is no project called {name}; {advice}.")
    return project


def hasher_for(project: Project) -> Hasher:
    if project.installation != settings.INSTALLATION:
        raise Refused(
            "This project was made with another hash.key: put it back in MANDRAM_HOME, or set MANDRAM_HASH_KEY."
        )
    return Hasher(blake2b(f"{settings.HASH_KEY} {project.pk}".encode(), digest_size=32).digest())


def comment_languages(project: Project) -> list[str]:
    """Every language that a comment of this project can have, in display order."""
    return [*project.languages, UNDETERMINED, OTHER] if project.languages else [ALL]
