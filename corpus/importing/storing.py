"""An import's second pass: scrubs the new rows and stores them, a chunk at a time."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from corpus import ledger
from corpus.erasure import ErasedTexts, request_purge
from corpus.hashing import Hasher
from corpus.importing.cleaning import TEXT_COLUMNS, clean, text_columns
from corpus.importing.layout import Layout, join_names
from corpus.importing.survey import FileReport
from corpus.language import OTHER
from corpus.models import ALL, Comment, Project, Source
from corpus.parallel import spread
from corpus.privacy import scrub
from corpus.projects import comment_languages
from corpus.sql import chunks, insert_rows, update_rows
from corpus.text import amend_texts
from corpus.words import worded

READY, HELD, EXCLUDED, ERASED = (state.value for state in Comment.State)
# Where a table does not say who replies to whom, this many rows on each side stand in for the thread.
NEARBY = 25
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
    caveats: tuple[tuple[str, bool, bool], ...]


class Chunk(NamedTuple):
    report: FileReport
    # Each spooled row's index, values and hashed names, and whether it is new; and those that are.
    rows: list[tuple[int, tuple[Any, ...], str, bool]]
    new: list[tuple[int, tuple[Any, ...], str, bool]]


def _safe_id(value: str) -> str:
    """Some tables identify a row by an address or a link, which names its author."""
    return scrub(value).text if "@" in value or "://" in value else value


class Store:
    def __init__(self, project: Project, hasher: Hasher, layout: Layout, language: str) -> None:
        self.project, self.hasher, self.layout, self.language = project, hasher, layout, language
        self.languages = comment_languages(project)
        self.erased = ErasedTexts(project)
        self.sources = self._find_sources()
        self.promoted: list[int] = []
        self.index = 0
        self._names_of = lru_cache(1)(lambda start, stop: join_names(layout.survey.names[start:stop]))
        self.masked = " ".join(project.masked_names.values_list("digest", flat=True))

    def _find_sources(self) -> list[Source]:
        known = {source.key: source for source in self.project.sources.all()}
        sources = []
        for (video, file), (_, title) in self.layout.survey.sources.items():
            key = self.hasher.number(f"source\0{video}\0{file}")
            source = known.get(key) or Source(project=self.project, key=key, video_id=_safe_id(video)[:100])
            if title and not source.title:
                # A title is shown with every comment under it, and nobody reviews a doubtful one.
                masked, doubt = scrub(title) if video else (title, "")
                source.title = "" if doubt else masked
                if source.pk:
                    source.save(update_fields=["title"])
            sources.append(source)
        Source.objects.bulk_create([source for source in sources if not source.pk], batch_size=500)
        return sources

    def _names_around(self, index: int) -> tuple[str, str]:
        survey = self.layout.survey
        if place := self.layout.places.get(self.layout.ids[index]):
            spelt, stored = self.layout.names[place[0]]
            return spelt, join_names([stored, self.masked]) if stored else self.masked
        for table in survey.unthreaded:
            if index in table:
                block = index // NEARBY * NEARBY
                nearby = max(block - NEARBY, table.start), min(block + 2 * NEARBY, table.stop)
                return self._names_of(*nearby), self.masked
        return survey.names[index], self.masked

    def _to_clean(self) -> Iterator[tuple[Chunk, tuple[Any, ...]]]:
        languages, start = () if self.language else tuple(self.project.languages), 0
        for report, rows, names in self.layout.survey.spooled():
            indexes = range(start, start + len(rows))
            numbered = list(zip(indexes, rows, names, map(self.layout.is_new, indexes), strict=True))
            start += len(rows)
            new = [each for each in numbered if each[3]]
            texts, around = [each[1][0] for each in new], [self._names_around(each[0]) for each in new]
            yield Chunk(report, numbered, new), (self.hasher.key, texts, around, languages)

    def prepared(self) -> Iterator[tuple[FileReport, list[tuple[Any, ...]], list[Work]]]:
        """Each chunk's comments to insert and work to attach, with every row counted in its file's report."""
        for chunk, cleaned in spread(clean, self._to_clean()):
            self.index += len(chunk.rows)
            yield chunk.report, self._comments(chunk, cleaned), self._work(chunk)

    def _comments(self, chunk: Chunk, cleaned: list[tuple[str, str, tuple[Any, ...]]]) -> list[tuple[Any, ...]]:
        layout, survey, report, comments = self.layout, self.layout.survey, chunk.report, []
        for (index, row, names, _), (held, language, text) in zip(chunk.new, cleaned, strict=True):
            raw, origin_id, source_number, count, label, votes, _, stated = row
            language = stated if language and stated in self.languages else language
            pk, source, authors = layout.ids[index], self.sources[source_number], survey.authors[index]
            state = EXCLUDED if source.excluded else HELD if held else READY
            if self.erased.blocks(survey.keys[index], authors, text[3]):
                # Stored empty, so that replies keep their thread and still have the author's name masked.
                state, text, held, origin_id = ERASED, text_columns(worded(""), self.hasher), "", ""
                layout.stored.erased.add(pk)
            elif count:
                report.imported += count
                report.held += state == HELD
                report.other += language == OTHER and not (label or votes)
                report.masked += text[0] != raw
                report.replies += pk in layout.parents
            else:
                layout.stored.context.add(pk)
            comments.append((
                pk, source.project_id, source.id, state, language or self.language or ALL, not count,
                bool(label or votes), layout.parents.get(pk), *(layout.places.get(pk) or (pk, 0, 0)),
                survey.posted[index], pk, survey.keys[index], survey.links[index] or None,
                survey.parent_links[index] or None, survey.root_links[index] or None,
                authors, names, held, _safe_id(origin_id), *text,
            ))  # fmt: skip
        return comments

    def _work(self, chunk: Chunk) -> list[Work]:
        layout, stored, report, work = self.layout, self.layout.stored, chunk.report, []
        for index, (_, _, _, count, label, votes, caveats, _), _, is_new in chunk.rows:
            pk = layout.ids[index]
            if pk in stored.erased:
                report.skip("erased on request", count)
                continue
            if count and pk in stored.context:
                stored.context.remove(pk)
                self.promoted.append(pk)
                report.imported += count
            elif not is_new:
                report.repeated += count
            if label or votes:
                work.append(Work(pk, label, votes, caveats))
        return work

    def insert(self, comments: list[tuple[Any, ...]]) -> None:
        insert_rows(Comment, COLUMNS, comments)

    def mask_new_names(self) -> dict[int, str]:
        """New texts for the stored comments that name someone who has only now joined their thread."""
        texts: dict[int, str] = {}
        for ids in chunks(pk for pk in self.layout.places if pk < self.layout.first):
            old = list(Comment.objects.filter(pk__in=ids).values_list("id", "text"))
            names = [self.layout.names[self.layout.places[pk][0]] for pk, _ in old]
            cleaned = clean(self.hasher.key, [text for _, text in old], names, ())
            texts |= {pk: new[0] for (pk, text), (*_, new) in zip(old, cleaned, strict=True) if new[0] != text}
        return texts

    def update_earlier_comments(self, texts: dict[int, str]) -> None:
        layout = self.layout
        moved = [(layout.parents.get(pk), *place, pk) for pk, place in layout.places.items() if pk < layout.first]
        update_rows(Comment, ["parent_id", "thread", "position", "speaker"], moved)
        update_rows(Comment, ["context_only"], [(False, pk) for pk in self.promoted])
        if texts:
            threads: dict[int, list[int]] = {}
            for pk, key in ledger.keys_of(texts).items():
                threads.setdefault(layout.places[pk][0], []).append(key)
            named = [(keys, self._hashed(*layout.names[thread])) for thread, keys in threads.items()]
            ledger.record(self.project, ledger.THREADS, threads=named)
            amend_texts(self.project, texts)
            request_purge(self.project)

    def _hashed(self, spelt: str, stored: str) -> str:
        return join_names([self.hasher.names(spelt), stored])
