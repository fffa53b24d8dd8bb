"""A coordinator's changes to the corpus, each carried through to the rounds and everything built on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Case, QuerySet, Value, When

from annotation.queueing import change_comments, exact_copies, record_hold, update_comments
from annotation.withdrawn import Edit
from corpus import audit_log, erasure, ledger
from corpus.errors import Conflict, Refused
from corpus.models import Comment, Event, Job, Project, Source
from corpus.privacy import MASKS, mask_phrase, phrase_key, scrub, spell_names
from corpus.projects import comment_languages, hasher_for
from corpus.sql import locked
from corpus.text import amend_texts
from corpus.words import fold
from mandram.notes import edit_notes
from releases.files import versions_holding
from releases.sharing import people_to_tell

READY, HELD, EXCLUDED, ERASED = Comment.State
LOGGED_IDS = 20


def _listed(ids: Sequence[int]) -> str:
    """How many comments, and the first few by the ids that pages and releases show."""
    shown = ", ".join([*map(str, sorted(ids)[:LOGGED_IDS]), *["…"] * (len(ids) > LOGGED_IDS)])
    return f"{len(ids):,}" + f" (id{'s' * (len(ids) > 1)} {shown})" * bool(ids)


def clear_comment(comment: Comment) -> None:
    comment.refresh_from_db()
    record_hold(comment.project, held := exact_copies(comment).filter(state=HELD), held=False)
    update_comments(comment.project, held, state=READY, held_reason="")


def set_language(project: Project, comments: QuerySet[Comment], language: str) -> int:
    if language not in comment_languages(project):
        raise Refused("Choose one of the project's languages.")
    return update_comments(project, comments.exclude(language=language), language=language)


def exclude_source(source: Source, reason: str) -> int:
    if not reason.strip():
        raise Refused("Give a reason for excluding the source. Releases will state it.")
    ledger.record(source.project, ledger.SOURCE, about=[source.key], excluded=True)
    source.excluded = scrub(reason.strip()).text
    source.save(update_fields=["excluded"])
    return update_comments(source.project, source.comments.all(), state=EXCLUDED)


def restore_source(source: Source) -> int:
    ledger.record(source.project, ledger.SOURCE, about=[source.key], excluded=False)
    source.excluded = ""
    source.save(update_fields=["excluded"])
    state = Case(When(held_reason="", then=Value(READY.value)), default=Value(HELD.value))
    return update_comments(source.project, source.comments.filter(state=EXCLUDED), state=state)


def amend(project: Project, texts: dict[int, str]) -> int:
    amend_texts(project, texts)
    erasure.request_purge(project)
    return len(texts)


def mask_span(comment: Comment, span: str, mask: str) -> None:
    """Masks these exact characters wherever the comment, or an exact copy of it, has them."""
    if mask not in MASKS:
        raise Refused("Choose one of the listed masks.")
    # A form sends every line break as CRLF, whatever the comment has.
    spellings = [each for each in (span.strip(), span.strip().replace("\r\n", "\n")) if each]
    if not spellings:
        raise Refused("Select or type the words to mask.")
    project = comment.project
    with locked(project.pk):
        comment.refresh_from_db()
        found = next((each for each in spellings if each in comment.text), None)
        if not found:
            raise Conflict("The comment does not have those exact characters.")
        # Not by group: an earlier mask may have made copies that have not been grouped yet.
        copies = project.comments.filter(text_hash=comment.text_hash).exclude(state=ERASED)
        keys = dict(copies.values_list("id", "key"))
        digest = ledger.digest(hasher_for(project), found)
        ledger.record(project, ledger.SPAN, comments=[*keys.values()], digest=digest, size=len(found), mask=mask)
        replace_span(project, list(keys), comment.text, found, mask)
        audit_log.record(project.pk, Event.Action.ERASURE, f"Comments with words masked: {_listed(list(keys))}")


def replace_span(project: Project, copies: list[int], text: str, span: str, mask: str) -> None:
    masked = text.replace(span, mask)
    edit_notes(project, lambda note: note.replace(text, masked))
    edit_notes(project, lambda note: note.replace(span, mask), copies)
    amend(project, dict.fromkeys(copies, masked))


def comments_naming(project: Project, name: str) -> dict[int, str]:
    """The new text of each comment that masking this name would change."""
    words = fold(name).split()
    if sum(map(len, words)) < 3:
        raise Refused("A name to mask everywhere needs at least three letters.")
    # A Tamil name loses its last sign before a case ending.
    candidates = project.comments.filter(folded__contains=max(words, key=len)[:-1]).values_list("id", "text")
    return {pk: masked for pk, text in candidates.iterator() if (masked := mask_phrase(text, name)) != text}


def mask_name(project: Project, name: str) -> int:
    with locked(project.pk):
        hasher, texts, (key, size) = hasher_for(project), comments_naming(project, name), phrase_key(name)
        names, keys = hasher.names(spell_names([name])).split(), [*ledger.keys_of(texts).values()]
        ledger.record(project, ledger.NAME, comments=keys, names=names, digest=ledger.digest(hasher, key), size=size)
        mask_beyond_comments(project, names, lambda note: mask_phrase(note, name))
        audit_log.record(project.pk, Event.Action.ERASURE, f"Comments with a name masked: {_listed(list(texts))}")
        return amend(project, texts)


def mask_beyond_comments(project: Project, names: list[str], mask: Edit) -> None:
    """Masks a name in titles and notes, and by its hashed `names` in later imports."""
    for digest in names:
        project.masked_names.get_or_create(digest=digest)
    for source in project.sources.exclude(title=""):
        if (title := mask(source.title)) != source.title:
            Source.objects.filter(pk=source.pk).update(title=title)
    edit_notes(project, mask)


@dataclass
class Erasure:
    """What a request covers. Nothing changes until it is given to `erase`."""

    comments: list[int]
    authors: list[str]
    releases: list[int]
    # Who has downloaded those through a link.
    to_tell: list[dict[str, str]]


def plan_erasure(
    project: Project,
    ids: Sequence[int] = (),
    origin_ids: Sequence[str] = (),
    names: Sequence[str] = (),
    whole_author: bool = False,
) -> Erasure:
    """Covers the comments with these ids of ours or of their platform's, and all by the authors with these names."""
    if not (ids or origin_ids or names):
        raise Refused("Name a comment's id or an author to erase.")
    authors = [digest for name in names for digest in erasure.author_digests(project, name)]
    chosen = [*ids, *(erasure.find_comment(project, origin_id) for origin_id in origin_ids)]
    if whole_author:
        known = project.comments.filter(pk__in=chosen).exclude(authors="")
        authors += [each.split()[0] for each in known.values_list("authors", flat=True)]
    ids = erasure.with_copies(project, project.comments.filter(pk__in=chosen) | erasure.comments_by(project, authors))
    versions = versions_holding(ids)
    return Erasure(ids, authors, versions, people_to_tell(project, versions))


def erase(project: Project, plan: Erasure) -> Job:
    """Erases at once, and returns the job that then clears the database's files."""
    erasure.record_erasure(project, plan.comments, plan.authors)
    detail = f"Comments erased: {_listed(plan.comments)}. Authors blocked: {len(plan.authors)}"
    audit_log.record(project.pk, Event.Action.ERASURE, detail)
    return erase_recorded(project, plan.comments, plan.authors)


def erase_recorded(project: Project, comments: list[int], authors: list[str]) -> Job:
    def blank(ids: list[int]) -> None:
        # Guidelines and notes on other comments may quote these.
        quotes = list(Comment.objects.filter(pk__in=ids).exclude(text="").values_list("text", "tokens"))
        edit_notes(project, lambda note: erasure.unquote(note, quotes, "[ERASED]"))
        edit_notes(project, lambda note: "", ids)
        project.examples.filter(comment__in=ids).delete()
        erasure.blank_comments(project, ids)

    erasure.block_authors(project, authors)
    change_comments(project, comments, blank)
    return erasure.request_purge(project, timedelta())
