"""What every reader yields, whatever the file's format."""

from dataclasses import dataclass


@dataclass(slots=True)
class Row:
    """One comment as the file has it: decoded and storable (no NUL or lone surrogate), but not yet scrubbed."""

    line: int
    text: str
    # "youtube" or "twitter" when `id` is that platform's own and so the same in any file; "" for a plain table.
    platform: str = ""
    id: str = ""
    parent_id: str = ""
    # The id of the thread's first comment, where the file names it and it may differ from the parent.
    root_id: str = ""
    # The video that the comment is under.
    video_id: str = ""
    video_title: str = ""
    # Every way that the file identifies the author, steadiest first: channel or user id, handle, display name.
    author_ids: tuple[str, ...] = ()
    # The author's display name and handle, and those of people whom the file says the comment mentions.
    names: tuple[str, ...] = ()
    # Seconds since 1970, only where the file's time is exact enough to order a thread.
    posted: float | None = None
    # Labels in the file's own spelling; more than one for a multi-label row.
    labels: tuple[str, ...] = ()
    # (annotator, labels) in file order, a repeated annotator included.
    votes: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # (annotator, independent, set aside) for each vote that is not simply counted. Only a release has these two.
    caveats: tuple[tuple[str, bool, bool], ...] = ()
    language: str = ""
    # How many of the file's rows this stands for: several in a table with a row per vote, and 0 for a
    # comment that the file carries only as another's context.
    rows: int = 1


@dataclass(slots=True)
class Skipped:
    """A row that is rightly no comment: empty, a retweet, an advert."""

    line: int
    reason: str


@dataclass(slots=True)
class Rejected:
    """A row that could not be read. The reason never quotes it."""

    line: int
    reason: str
