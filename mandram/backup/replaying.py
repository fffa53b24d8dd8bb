"""Applies the ledger to a restored database, so that what was erased or masked stays so."""

import re
from collections import Counter, defaultdict
from functools import partial

from corpus import ledger
from corpus.erasure import comments_by
from corpus.importing.cleaning import clean
from corpus.models import Comment, Project
from corpus.privacy import MASKS, mask_matching
from corpus.projects import hasher_for
from corpus.sql import chunks
from mandram import curation

_MASK = re.compile("|".join(map(re.escape, MASKS)))


class Replay:
    def __init__(self, project: Project) -> None:
        self.project, self.hasher = project, hasher_for(project)
        self.entries = list(ledger.entries(project, ledger.ERASURE, ledger.SPAN, ledger.NAME, ledger.THREADS))
        self.living = project.comments.exclude(state=Comment.State.ERASED)
        self.ids = dict(self.living.values_list("key", "id").iterator()) if self.entries else {}
        self.erased: set[int] = set()
        self.masked: set[int] = set()

    def run(self) -> Counter[str]:
        steps = {
            ledger.ERASURE: self.erase,
            ledger.SPAN: self.span,
            ledger.NAME: self.name,
            ledger.THREADS: self.threads,
        }
        for kind, entry in self.entries:
            steps[kind](entry)
        return Counter(erased=len(self.erased), masked=len(self.masked - self.erased))

    def texts(self, keys: list[int]) -> dict[int, str]:
        ids = chunks(self.ids[key] for key in keys if key in self.ids)
        return {pk: text for chunk in ids for pk, text in self.living.filter(pk__in=chunk).values_list("id", "text")}

    def amend(self, old: dict[int, str], new: list[str]) -> None:
        if changed := {pk: text for pk, text in zip(old, new, strict=True) if text != old[pk]}:
            curation.amend(self.project, changed)
            self.masked.update(changed)

    def erase(self, entry: ledger.Entry) -> None:
        blocked = self.project.erased_authors.values_list("digest", flat=True)
        authors = sorted(set(entry["authors"]) - set(blocked))
        theirs = (comments_by(self.project, authors) & self.living).values_list("id", flat=True)
        if (ids := sorted({*self.texts(entry["comments"]), *theirs})) or authors:
            curation.erase_recorded(self.project, ids, authors)
            self.erased.update(ids)

    def span(self, entry: ledger.Entry) -> None:
        copies = defaultdict(list)
        for pk, text in self.texts(entry["comments"]).items():
            copies[text].append(pk)
        for text, ids in copies.items():
            if span := self._find_span(text, entry["size"], entry["digest"]):
                curation.replace_span(self.project, ids, text, span, entry["mask"])
                self.masked.update(ids)

    def _find_span(self, text: str, size: int, digest: int) -> str:
        # Once an initial such as "N" has been masked, it is still to be found in "[NAME]".
        in_masks = {start for mask in _MASK.finditer(text) for start in range(mask.start(), mask.end() - size + 1)}
        spans = (text[start : start + size] for start in range(len(text) - size + 1) if start not in in_masks)
        return next((span for span in spans if ledger.digest(self.hasher, span) == digest), "")

    def name(self, entry: ledger.Entry) -> None:
        def is_phrase(key: str) -> bool:
            return bool(ledger.digest(self.hasher, key) == entry["digest"])

        mask = partial(mask_matching, is_phrase=is_phrase, size=entry["size"])
        curation.mask_beyond_comments(self.project, entry["names"], mask)
        texts = self.texts(entry["comments"])
        self.amend(texts, list(map(mask, texts.values())))

    def threads(self, entry: ledger.Entry) -> None:
        for keys, names in entry["threads"]:
            texts = self.texts(keys)
            cleaned = clean(self.hasher.key, list(texts.values()), [("", names)] * len(texts), ())
            self.amend(texts, [columns[0] for *_, columns in cleaned])
