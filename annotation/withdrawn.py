"""Whatever people write may quote a comment that is held or excluded. That can be undone, so the quotation is
hidden as it is read."""

from collections import defaultdict
from collections.abc import Callable

from annotation.models import Exposure
from corpus.erasure import DISTINCTIVE, unquote
from corpus.listing import held_comments
from corpus.models import Comment, Project

type Edit = Callable[[str], str]

EXCLUDED = Comment.State.EXCLUDED
OPENING = 6


def without_withdrawn(project: Project) -> Edit:
    excluded = project.comments.filter(context_only__in=[False, True], state=EXCLUDED)
    # Among a whole source's comments, a few words will match something by chance, unless they were made an example.
    examples = Exposure.objects.filter(member=None, comment__state=EXCLUDED, comment__project=project)
    quotes = held_comments(project).values_list("text", "tokens").union(
        excluded.filter(tokens__gte=DISTINCTIVE).values_list("text", "tokens"),
        examples.values_list("comment__text", "comment__tokens"),
        all=True,
    )  # fmt: skip
    by_opening = defaultdict(list)
    for quote in quotes:
        by_opening[quote[0][:OPENING]].append(quote)
    sizes = set(map(len, by_opening))

    def edit(note: str) -> str:
        openings = {note[at : at + size] for size in sizes for at in range(len(note))}
        likely = [*by_opening.get(each, ()) for each in openings]
        # Longest first, since one may hold another.
        return unquote(note, sorted(likely, key=lambda quote: (-len(quote[0]), quote)), "[WITHDRAWN]")

    return edit
