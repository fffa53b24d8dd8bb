"""Labels and votes that come in with a file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from annotation.models import Round, Task, Vote
from annotation.patterns import choices_in, pattern_of, signed_pattern_of, signed_votes_in
from annotation.queueing import TASK_COLUMNS
from annotation.taxonomy import Taxonomy, split
from annotation.votes import ASIDE, COUNTED, EXTRA
from corpus.importing.storing import Work
from corpus.models import Comment, Member, Project, Role
from corpus.privacy import scrub
from corpus.projects import hasher_for
from corpus.sql import fetch, insert_rows, marks, now, update_rows

TALLY_COLUMNS = ("pattern", "blind_pattern", "signed_pattern", "given")
VOTE_COLUMNS = ("task_id", "member_id", "choice", "standing", "blind", "request_id", "created")
CHANGED = "Some rows that were imported before now have another label or vote. The earlier ones still count."


class Spellings:
    """Reads a file's labels, with the coordinator's mapping for those that the taxonomy does not know."""

    def __init__(self, taxonomy: Taxonomy, mapped: Mapping[str, str]) -> None:
        self.taxonomy = taxonomy
        self.mapped = {spelling.casefold(): key for spelling, key in mapped.items()}
        self._choice = cache(self._choose)

    def _keys(self, spelling: str) -> list[str] | None:
        if spelling.casefold() in self.mapped:
            return split(self.mapped[spelling.casefold()])
        return self.taxonomy.match(spelling)

    def knows(self, spelling: str) -> bool:
        """Leaves out the mapping, so that giving one cannot change which columns are guessed."""
        return self.taxonomy.match(spelling) is not None

    def read(self, spellings: tuple[str, ...]) -> str:
        return self._choice(spellings)

    def _choose(self, spellings: tuple[str, ...]) -> str:
        keys = []
        for spelling in spellings:
            if (meant := self._keys(spelling)) is None:
                raise KeyError(spelling)
            keys += meant
        return self.taxonomy.choose(keys, leaves_only=False) if keys else ""


class ExistingWork:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.round = project.rounds.get(kind=Round.Kind.IMPORTED)
        self._alias = cache(self._safe_alias)
        self.members = dict(project.members.filter(user=None).values_list("alias", "id"))

    def _member(self, name: str) -> int:
        alias = self._alias(name)
        if alias not in self.members:
            self.members[alias] = Member.objects.create(project=self.project, alias=alias, role=Role.ANNOTATOR).pk
        return self.members[alias]

    def _safe_alias(self, name: str) -> str:
        """Other tools name annotators by e-mail address. A hash keeps two that are masked alike apart."""
        masked = scrub(name).text if "@" in name else name
        return name[:150] if masked == name else f"{masked[:140]} {hasher_for(self.project).authors([name])[:6]}"

    def attach(self, work: Sequence[Work]) -> list[str]:
        """Adds what is new in this work, and returns any warnings. Call under the project's lock."""
        if not work:
            return []
        ids = list({each.comment: None for each in work})
        # "+ 0" here and below keeps the planner off the round's index: its statistics say that the round is empty.
        comments = fetch(
            f"""
            SELECT c.id, c.state, c.language, c.labelled, t.id, t.pattern, t.given, t.signed_pattern
            FROM corpus_comment c
            LEFT JOIN annotation_task t ON t.comment_id = c.id AND t.round_id + 0 = %s WHERE c.id IN ({marks(ids)})
            """,
            self.round.pk,
            *ids,
        )
        given = {pk: label or "" for pk, *_, label, _ in comments}
        independent = {pk: signed_votes_in(pattern or "") for pk, *_, pattern in comments}
        choices = {pk: choices_in(pattern or "") for pk, *_, pattern, _, _ in comments}
        tasks = {pk: task for pk, _, _, _, task, *_ in comments if task}
        earlier = self._earlier_votes(list(tasks.values()))
        warnings, votes = set(), []
        for comment, label, cast, caveats in work:
            unusual = {name: rest for name, *rest in caveats}
            given[comment] = given[comment] or label
            if label and label != given[comment]:
                warnings.add(CHANGED)
            stored = {member: list(choices) for member, choices in earlier[comment].items()}
            for name, choice in cast:
                member = self._member(name)
                if choice in stored.get(member, ()):
                    stored[member].remove(choice)
                    continue
                if member in stored:
                    warnings.add(CHANGED)
                theirs = earlier[comment].setdefault(member, [])
                blind, aside = unusual.get(name, (True, False))
                votes.append((comment, member, choice, EXTRA if theirs else ASIDE if aside else COUNTED, blind))
                if not theirs and not aside:
                    choices[comment].append(choice)
                    independent[comment] += [(member, choice)] * blind
                theirs.append(choice)

        def tally(pk: int) -> tuple[str, str, str, str]:
            blind = pattern_of(choice for _, choice in independent[pk])
            return pattern_of(choices[pk]), blind, signed_pattern_of(independent[pk]), given[pk]

        update_rows(Task, TALLY_COLUMNS, [(*tally(pk), task) for pk, task in tasks.items()])
        new = [(pk, state, language) for pk, state, language, *_ in sorted(comments) if pk not in tasks]
        insert_rows(Task, TASK_COLUMNS, [(self.round.pk, *row, None, 0, 0, 0, True, *tally(row[0])) for row in new])
        self._stop_routing([pk for pk, _, _, labelled, *_ in comments if not labelled])
        if votes:
            query = (
                f"SELECT comment_id, id FROM annotation_task WHERE round_id + 0 = %s AND comment_id IN ({marks(ids)})"
            )
            tasks, when = dict(fetch(query, self.round.pk, *ids)), now()
            insert_rows(Vote, VOTE_COLUMNS, [(tasks[comment], *vote, "", when) for comment, *vote in votes])
        return list(warnings)

    def _earlier_votes(self, tasks: list[int]) -> dict[int, dict[int, list[Any]]]:
        earlier: dict[int, dict[int, list[Any]]] = defaultdict(dict)
        for comment, member, choice in Vote.objects.filter(task__in=tasks).values_list(
            "task__comment", "member", "choice"
        ):
            earlier[comment].setdefault(member, []).append(choice)
        return earlier

    def _stop_routing(self, ids: list[int]) -> None:
        """For comments stored earlier that now have a label. Work that has begun on one is left to finish."""
        if ids:
            Comment.objects.filter(pk__in=ids).update(labelled=True)
            Task.objects.filter(comment__in=ids, required__gt=0, assignments=None).delete()
