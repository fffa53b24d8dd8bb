"""An import's second pass: scrubs the new rows and stores them, a chunk at a time."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from corpus.erasure import ErasedTexts, request_purge
from corpus.hashing import Hasher
from corpus.importing.layout import Layout
from corpus.importing.survey import FileReport
from corpus.language import sort_languages
from corpus.models import ALL, Comment, Project, Source
from corpus.privacy import scrub, scrub_all
from corpus.sql import chunks, insert_rows, update_rows
from corpus.text import TEXT_COLUMNS, amend_texts, text_columns

READY, HELD, EXCLUDED, ERASED = (state.value for state in Comment.State)
COLUMNS = (
    *("id", "project_id", "source_id", "state", "language", "context_only", "labelled", "parent_id", "thread"),
    *(
        "position",
        "speaker",
        "posted",
        "group",
        "key",
        "link",
        "parent_link",
        "root_link",
        "authors",
        "names",
        "held_reason",
    ),
    *("origin_id", *TEXT_COLUMNS),
)


class Work(NamedTuple):
    """A label or votes that a file brought for a comment, which may be one stored earlier."""

    comment: int
    label: str
    votes: list[tuple[str, str]]


class Store:
    def __init__(self, project: Project, hasher: Hasher, layout: Layout, language: str) -> None:
        self.project, self.hasher, self.layout, self.language = project, hasher, layout, language
        self.erased = ErasedTexts(project)
        self.sources = self._find_sources()
        self.promoted: list[int] = []
        self.index = 0
        self.masked = " ".join(project.masked_names.values_list("digest", flat=True))
        self.common_test = hasher.name_test([self.masked])
        self.thread_test = lru_cache(4096)(lambda thread: hasher.name_test([self.masked, *layout.names[thread]]))

    def _find_sources(self) -> list[Source]:
        known = {source.key: source for source in self.project.sources.all()}
        sources = []
        for (video, file), (_, title) in self.layout.survey.sources.items():
            key = self.hasher.number(f"source\0{video}\0{file}")
            source = known.get(key) or Source(project=self.project, key=key, video_id=video[:100])
            if title and not source.title:
                source.title = scrub(title).text if video else title
                if source.pk:
                    source.save(update_fields=["title"])
            sources.append(source)
        Source.objects.bulk_create([source for source in sources if not source.pk], batch_size=500)
        return sources

    def _name_test(self, index: int) -> Callable[[str], bool] | None:
        if place := self.layout.places.get(self.layout.ids[index]):
            return self.thread_test(place[0])
        names = self.layout.survey.names[index]
        return self.hasher.name_test([self.masked, names]) if names else self.common_test

    def prepare(self, report: FileReport, rows: list[tuple[Any, ...]]) -> tuple[list[tuple[Any, ...]], list[Work]]:
        """The comments to insert and the work to attach, with every row counted in the report."""
        layout, survey, stored, hasher = self.layout, self.layout.survey, self.layout.stored, self.hasher
        numbered = list(enumerate(rows, self.index))
        self.index += len(rows)
        new = [(index, row) for index, row in numbered if layout.is_new(index)]
        scrubbed = scrub_all([row[0].strip() for _, row in new], [self._name_test(index) for index, _ in new])
        if self.language or not self.project.languages:
            languages = [self.language or ALL] * len(new)
        else:
            languages = sort_languages([each.text for each in scrubbed], tuple(self.project.languages))

        comments = []
        for (index, row), clean, language in zip(new, scrubbed, languages, strict=True):
            raw, origin_id, source_number, count, label, votes = row
            pk, source = layout.ids[index], self.sources[source_number]
            authors = survey.authors[index]
            text, held = text_columns(clean.text, hasher), clean.held
            state = EXCLUDED if source.excluded else HELD if held else READY
            if self.erased.blocks(authors, text[3]):
                # Stored empty, so that replies keep their thread and still have the author's name masked.
                state, text, held, origin_id = ERASED, text_columns("", hasher), "", ""
                stored.erased.add(pk)
            elif count:
                report.imported += count
                report.held += state == HELD
                report.masked += clean.text != raw.strip()
                report.replies += pk in layout.parents
            else:
                stored.context.add(pk)
            place = layout.places.get(pk) or (pk, 0, 0)
            comments.append((
                pk, self.project.pk, source.pk, state, language, not count, bool(label or votes),
                layout.parents.get(pk), *place, survey.posted[index], pk, survey.keys[index],
                survey.links[index] or None, survey.parent_links[index] or None, survey.root_links[index] or None,
                authors, survey.names[index], held, origin_id, *text,
            ))  # fmt: skip

        work = []
        for index, (*_, count, label, votes) in numbered:
            pk = layout.ids[index]
            if pk in stored.erased:
                report.skip("erased on request", count)
                continue
            if count and pk in stored.context:
                stored.context.remove(pk)
                self.promoted.append(pk)
                report.imported += count
            elif not layout.is_new(index):
                report.repeated += count
            if label or votes:
                work.append(Work(pk, label, votes))
        return comments, work

    def insert(self, comments: list[tuple[Any, ...]]) -> None:
        insert_rows(Comment, COLUMNS, comments)

    def mask_new_names(self) -> dict[int, str]:
        """New texts for the stored comments that name someone who has only now joined their thread."""
        texts: dict[int, str] = {}
        for ids in chunks(pk for pk in self.layout.places if pk < self.layout.first):
            old = list(Comment.objects.filter(pk__in=ids).values_list("id", "text"))
            tests = [self.thread_test(self.layout.places[pk][0]) for pk, _ in old]
            scrubbed = scrub_all([text for _, text in old], tests)
            texts |= {pk: clean.text for (pk, text), clean in zip(old, scrubbed, strict=True) if clean.text != text}
        return texts

    def update_earlier_comments(self, texts: dict[int, str]) -> None:
        layout = self.layout
        moved = [(layout.parents.get(pk), *place, pk) for pk, place in layout.places.items() if pk < layout.first]
        update_rows(Comment, ["parent_id", "thread", "position", "speaker"], moved)
        update_rows(Comment, ["context_only"], [(False, pk) for pk in self.promoted])
        if texts:
            amend_texts(self.project, texts)
            request_purge(self.project)
