"""Gives an import's rows their ids and their places in threads, old and new."""

from array import array
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from typing import Any

from corpus.importing.survey import Survey
from corpus.models import Comment, Project
from corpus.sql import chunks
from corpus.threads import find_threads, reading_order


class Stored:
    """What the project already holds, read in one scan."""

    def __init__(self, project: Project) -> None:
        self.ids: dict[int, int] = {}
        # 0 where a plain table's id was used for several comments, and so names none.
        self.by_link: dict[int, int] = {}
        self.source_of_labelled: dict[int, int] = {}
        self.erased: set[int] = set()
        self.context: set[int] = set()
        self.replies: list[tuple[int, Any, Any, Any]] = []
        rows = project.comments.values_list(
            "id", "key", "link", "parent_id", "parent_link", "root_link", "state", "context_only", "labelled", "source"
        )
        for pk, key, link, parent, parent_link, root_link, state, context_only, labelled, source in rows.iterator():
            self.ids[key] = pk
            if link:
                self.by_link[link] = 0 if link in self.by_link else pk
            if parent_link or root_link:
                self.replies.append((pk, parent, parent_link, root_link))
            if state == Comment.State.ERASED:
                self.erased.add(pk)
            if context_only:
                self.context.add(pk)
            if labelled:
                self.source_of_labelled[pk] = source


class Layout:
    def __init__(self, survey: Survey, stored: Stored, first: int) -> None:
        self.survey, self.stored, self.first = survey, stored, first
        # Each row's comment id, and each new comment's row.
        self.ids, self.rows = array("q"), array("q")
        # Only what something replies to needs to be found, which in a large import saves much memory.
        self.wanted = {
            *survey.parent_links,
            *survey.root_links,
            *(link for reply in stored.replies for link in reply[2:]),
        }
        self.wanted -= {0, None}
        for index, key in enumerate(survey.keys):
            pk = stored.ids.setdefault(key, first + len(self.rows))
            if pk == first + len(self.rows):
                self.rows.append(index)
                if (link := survey.links[index]) in self.wanted:
                    stored.by_link[link] = 0 if link in stored.by_link else pk
            self.ids.append(pk)
        stored.ids.clear()
        self.parents: dict[int, int] = {}
        # Of threads with several comments, one of them new: each one's thread, position and speaker.
        self.places: dict[int, tuple[int, int, int]] = {}
        # And the names in each: those of its new comments, and the hashed ones of the rest.
        self.names: dict[int, tuple[str, str]] = {}
        self._arrange([thread for thread in find_threads(self._links()) if len(thread) > 1 and thread[-1] >= first])
        self.wanted.clear()
        stored.by_link.clear()

    def is_new(self, index: int) -> bool:
        return self.ids[index] >= self.first and self.rows[self.ids[index] - self.first] == index

    def _links(self) -> Iterator[tuple[int, Hashable]]:
        for pk, parent, root, root_link in self._replies():
            if parent and parent != pk:
                self.parents[pk] = parent
                yield pk, parent
            if root_link:
                yield pk, root or ("missing", root_link)

    def _replies(self) -> Iterator[tuple[int, int | None, int | None, int]]:
        survey, anywhere = self.survey, self.stored.by_link
        for pk, parent, parent_link, root_link in self.stored.replies:
            yield pk, parent or anywhere.get(parent_link), anywhere.get(root_link), root_link
        for start, end in pairwise([*survey.starts, len(survey.keys)]):
            if not any(survey.parent_links[start:end]) and not any(survey.root_links[start:end]):
                continue
            # Where ids repeat, a reply means the nearest one above it in its own file, or else the first below.
            named = (index for index in reversed(range(start, end)) if survey.links[index] in self.wanted)
            here = {survey.links[index]: self.ids[index] for index in named}
            for index in range(start, end):
                parent_link, root_link = survey.parent_links[index], survey.root_links[index]
                if (parent_link or root_link) and self.is_new(index):
                    parent, root = (
                        link and (here.get(link) or anywhere.get(link)) for link in (parent_link, root_link)
                    )
                    yield self.ids[index], parent, root, root_link
                if survey.links[index] in self.wanted:
                    here[survey.links[index]] = self.ids[index]

    def _arrange(self, threads: list[list[int]]) -> None:
        old: dict[int, tuple[float | None, str, str]] = {}
        for ids in chunks(pk for thread in threads for pk in thread if pk < self.first):
            old |= {
                row[0]: row[1:]
                for row in Comment.objects.filter(pk__in=ids).values_list("id", "posted", "names", "authors")
            }

        survey, rows, first = self.survey, self.rows, self.first

        def facts(pk: int) -> tuple[float | None, str, str]:
            if pk < first:
                return old[pk]
            index = rows[pk - first]
            return survey.posted[index], survey.names[index], survey.authors[index]

        for thread in threads:
            posted, names, authors = zip(*map(facts, thread), strict=True)
            new, author_of = bisect_left(thread, first), dict(zip(thread, authors, strict=True))
            self.names[thread[0]] = join_names(names[new:]), join_names(names[:new])
            speakers = {"": 0}
            for position, pk in enumerate(reading_order(thread, self.parents, posted)):
                speaker = speakers.setdefault(author_of[pk].partition(" ")[0], len(speakers))
                self.places[pk] = thread[0], position, speaker


def join_names(names: Iterable[str]) -> str:
    return " ".join(filter(None, dict.fromkeys(names)))
