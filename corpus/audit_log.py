"""The record of who took data out, erased it, or changed who may see it. It never quotes a comment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from corpus.models import Event

_actor: ContextVar[Callable[[], str]] = ContextVar("actor", default=lambda: "the command line")


@contextmanager
def acting_as(name: Callable[[], str]) -> Iterator[None]:
    """The name is asked for only if something is recorded, by when an API call has been authenticated."""
    token = _actor.set(name)
    try:
        yield
    finally:
        _actor.reset(token)


def record(project: int | None, action: Event.Action, detail: str, by: str = "") -> None:
    """With no project, it concerns the whole installation."""
    Event.objects.create(project_id=project, actor=(by or _actor.get()())[:200], action=action, detail=detail)
