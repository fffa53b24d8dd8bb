"""Erases comments from the corpus, keeps them from coming back, and clears them out of the database's files."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from corpus import jobs, ledger
from corpus.errors import Refused
from corpus.models import Comment, ErasedAuthor, Job, Project
from corpus.projects import hasher_for
from corpus.sql import chunks, rewrite_files

PLATFORMS = ("youtube", "twitter", "")
# Fewer words than this are too common to be one person's.
DISTINCTIVE = 4
# Masks come in runs, and one purge serves the whole run.
PURGE_DELAY = timedelta(minutes=5)


def find_comment(project: Project, origin_id: str) -> int:
    hasher = hasher_for(project)
    links = [hasher.link(platform, origin_id.strip()) or 0 for platform in PLATFORMS]
    found = list(project.comments.filter(link__in=links).values_list("id", "text_hash"))
    if not found:
        raise Refused("No comment came with that id. Give the id that it has on its platform or in its file.")
    if len({text_hash for _, text_hash in found}) > 1:
        raise Refused(
            f"{len(found)} different comments came with that id. Search for the one meant, and erase it there."
        )
    return found[0][0]


def author_digests(project: Project, name: str) -> list[str]:
    """The steadiest digest of the author with this handle, display name or id."""
    digest = hasher_for(project).authors([name.strip()])
    people = project.comments.filter(authors__contains=digest).values_list("authors", flat=True)
    steadiest = {authors.split()[0] for authors in people}
    if not steadiest:
        raise Refused(
            "No comment is by that author. Give their handle, display name or channel id as the scrape has it."
        )
    if len(steadiest - {digest}) > 1:
        raise Refused(
            f"{len(steadiest)} people have that name. Give a channel or user id, or erase from a comment's page."
        )
    return sorted(steadiest)


def comments_by(project: Project, digests: Sequence[str]) -> QuerySet[Comment]:
    any_of = Q(pk__in=[])
    for digest in digests:
        any_of |= Q(authors__contains=digest)
    return project.comments.filter(any_of)


def with_copies(project: Project, comments: QuerySet[Comment]) -> list[int]:
    """The comments, and exact copies of them that are not known to be someone else's."""
    living = project.comments.exclude(state=Comment.State.ERASED)
    chosen = list((comments & living).values_list("id", "text_hash", "tokens", "authors"))
    ids = {pk for pk, *_ in chosen}
    authors = {"", *(each for *_, each in chosen)}
    for hashes in chunks({text_hash for _, text_hash, tokens, _ in chosen if tokens >= DISTINCTIVE}):
        ids.update(pk for pk, by in living.filter(text_hash__in=hashes).values_list("id", "authors") if by in authors)
    return sorted(ids)


def unquote(note: str, quotes: Sequence[tuple[str, int]], marker: str) -> str:
    """Takes texts with their numbers of words. A few words may be anyone's, so those go only where they stand as a
    quotation or an example by themselves."""
    for text, words in quotes:
        if words >= DISTINCTIVE:
            note = note.replace(text, marker)
        elif text in note:
            alone = rf"""(^[-*> ]*|["“‘'«*_]){re.escape(text)}(?=["”’'»*_]|\s*$)"""
            note = re.sub(alone, rf"\1{marker}", note, flags=re.MULTILINE)
    return note


def blank_comments(project: Project, ids: Sequence[int]) -> None:
    """Leaves only keyed hashes: they block a new import, and keep the author's name masked in replies."""
    for chunk in chunks(ids):
        project.comments.filter(pk__in=chunk).update(
            state=Comment.State.ERASED,
            amended=timezone.now(),
            **dict.fromkeys(["text", "folded", "origin_id", "held_reason"], ""),
            fingerprint=b"",
            posted=None,
        )


def record_erasure(project: Project, ids: Sequence[int], authors: Sequence[str]) -> None:
    rows = [
        row
        for chunk in chunks(ids)
        for row in project.comments.filter(pk__in=chunk).values_list("key", "text_hash", "authors", "tokens")
    ]
    texts = [(text_hash, by) for _, text_hash, by, tokens in rows if tokens >= DISTINCTIVE]
    ledger.record(project, ledger.ERASURE, comments=[key for key, *_ in rows], authors=authors, texts=texts)


def block_authors(project: Project, digests: Sequence[str]) -> None:
    for digest in digests:
        ErasedAuthor.objects.get_or_create(project=project, digest=digest)


class ErasedTexts:
    """Recognises erased comments when they come again under another key."""

    def __init__(self, project: Project) -> None:
        self.authors = set(project.erased_authors.values_list("digest", flat=True))
        erased = project.comments.filter(context_only__in=[False, True], state=Comment.State.ERASED)
        texts = list(erased.filter(tokens__gte=DISTINCTIVE).values_list("text_hash", "authors"))
        # A restored database knows nothing of a comment that was both imported and erased after its backup.
        self.keys: set[int] = set()
        for _, entry in ledger.entries(project, ledger.ERASURE):
            self.keys.update(entry["comments"])
            texts += entry["texts"]
        self.texts: dict[int, set[str]] = {}
        for text_hash, authors in texts:
            self.texts.setdefault(text_hash, {""}).add(authors)

    def blocks(self, key: int, authors: str, text_hash: int) -> bool:
        if key in self.keys or (text_hash in self.texts and authors in self.texts[text_hash]):
            return True
        return bool(self.authors) and not self.authors.isdisjoint(authors.split())


def request_purge(project: Project, delay: timedelta = PURGE_DELAY) -> Job:
    waiting = project.jobs.filter(kind="purge", state=Job.State.QUEUED).first()
    return waiting if waiting and delay else jobs.start_job(project, "purge", delay)


def purge_database(job: Job) -> dict[str, Any]:
    jobs.report(job, "Rewriting the database's files")
    rewrite_files(lambda: jobs.report(job, "Waiting for a backup or another long read to end"))
    return {}
