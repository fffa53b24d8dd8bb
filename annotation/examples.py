"""Comments with known answers: practice items, and gold ones mixed unseen into the work."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from annotation.labellers import labeller_of
from annotation.models import Example, Labeller, Round, Task
from annotation.quality import is_right
from annotation.queueing import line_up, park
from annotation.rounds import replace_tasks, require
from annotation.schemes import taxonomy_of
from annotation.seats import readable_languages
from annotation.votes import record_exposure
from corpus.errors import Refused
from corpus.forms import written_note
from corpus.models import Comment, Member, Project
from corpus.sql import locked


def add_example(
    project: Project,
    use: str,
    keys: Sequence[str],
    explanation: str,
    comment: Comment | None = None,
    text: str = "",
    language: str = "",
) -> Example:
    """A comment that is still being labelled leaves its round, since its answer is now known."""
    choice, text = taxonomy_of(project).choose(keys, leaves_only=True), written_note(text)
    if use not in Example.Use.values or not (comment or (text and use == Example.Use.PRACTICE)):
        raise Refused("Write the practice item's text, or make an example from a comment's page.")
    if comment and (comment.state != Comment.State.READY or comment.context_only):
        raise Refused("Only a comment that annotators can be given can be an example.")
    with locked(project.pk):
        if comment:
            for earlier in project.examples.filter(comment=comment):
                remove_example(earlier)
            replace_tasks([comment.pk], unfinished_only=True)
        if comment and use == Example.Use.GOLD:
            gold = project.rounds.get(kind=Round.Kind.GOLD)
            values = {"given": choice, "replaced": False}
            slots = {"required": gold.required, "open_slots": gold.required}
            new = values | slots | {"state": comment.state, "language": comment.language}
            line_up([Task.objects.update_or_create(values, new, round=gold, comment=comment)[0].pk])
        return project.examples.create(
            use=use,
            comment=comment,
            text=text,
            language=language if language in project.languages else "",
            choice=choice,
            explanation=written_note(explanation),
        )


def remove_example(example: Example) -> None:
    """Its comment goes back to the round that it left."""
    with locked(example.project_id):
        if example.comment_id:
            tasks = Task.objects.filter(comment=example.comment_id)
            park(gold := list(tasks.filter(round__kind=Round.Kind.GOLD).values_list("id", flat=True)))
            tasks.filter(pk__in=gold).update(replaced=True)
            if latest := tasks.filter(round__kind__in=Round.ROUTED).order_by("round").last():
                tasks.filter(pk=latest.pk).update(replaced=False)
                require(tasks.filter(pk=latest.pk), latest.round.required)
                line_up([latest.pk])
        example.delete()


def practice_items(member: Member) -> QuerySet[Example]:
    languages = readable_languages(member.languages, member.project.languages)
    written = Q(comment=None, language__in=["", *languages])
    from_corpus = Q(comment__state=Comment.State.READY, comment__language__in=languages)
    return member.project.examples.filter(written | from_corpus, use=Example.Use.PRACTICE).order_by("pk")


def answer_practice(member: Member, example: Example, keys: Sequence[str]) -> None:
    """The first answer stands, since the right one is shown next."""
    choice = taxonomy_of(member.project).choose(keys, leaves_only=True)
    example.answers.get_or_create(member=member, defaults={"choice": choice})
    record_exposure(member, [example.comment_id] if example.comment_id else [])


@dataclass
class Score:
    answered: int
    right: int
    total: int
    pass_mark: int

    @property
    def passed(self) -> bool:
        return self.answered == self.total and self.right * 100 >= self.pass_mark * self.total


def practice_score(member: Member) -> Score:
    """Their score so far. Passing opens the work to them."""
    items, taxonomy = practice_items(member), taxonomy_of(member.project)
    answers = list(member.practice_answers.filter(example__in=items).values_list("choice", "example__choice"))
    right = sum(is_right(taxonomy, *answer) for answer in answers)
    score = Score(len(answers), right, items.count(), member.project.scheme.pass_mark)
    if score.passed and not labeller_of(member).trained:
        Labeller.objects.filter(member=member).update(trained=True)
    return score


def practise_again(member: Member) -> None:
    if member.practice_answers.all().delete()[0]:
        Labeller.objects.filter(member=member).update(practice_attempts=F("practice_attempts") + 1)
