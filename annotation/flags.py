"""What an annotator can say of a comment in place of a vote."""

from annotation.models import Flag
from annotation.queueing import exact_copies, hold_comment, update_comments
from annotation.seats import Seat
from annotation.votes import find_slot, skip
from corpus.errors import Refused
from corpus.language import OTHER
from corpus.models import Comment
from corpus.sql import locked


def flag_comment(seat: Seat, pk: int, language: str, request_id: str) -> None:
    """Moves the comment to the language that it is really in, or with no language withdraws it for personal data."""
    find_slot(seat, pk)
    comment = Comment.objects.select_related("project").get(pk=pk)
    project = comment.project
    if language and (not project.languages or language not in (*project.languages, OTHER)):
        raise Refused("`language` must be one of the project's, or `other`.")
    # A retry must not undo what a coordinator has since decided.
    if request_id and comment.flags.filter(member=seat.member, request_id=request_id).exists():
        return
    if not language:
        hold_comment(comment, "reported by an annotator")
    elif language != comment.language:
        update_comments(project, exact_copies(comment), language=language)
    else:
        with locked(seat.project):
            skip(seat, pk)
    Flag.objects.create(comment=comment, member_id=seat.member, language=language, request_id=request_id)
