"""Rebuilds threads from who replies to whom."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence


def find_threads(links: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    """Groups the comments that links connect. A link's far end is a comment's id, or any other token for one
    that is missing, which still holds its replies together."""
    leader: dict[Hashable, Hashable] = {}

    def lead(node: Hashable) -> Hashable:
        while (above := leader.setdefault(node, node)) != node:
            leader[node] = leader[above]
            node = leader[above]
        return node

    for comment, other in links:
        leader[lead(comment)] = lead(other)
    threads = defaultdict(list)
    for node in list(leader):
        if isinstance(node, int):
            threads[lead(node)].append(node)
    return [sorted(thread) for thread in threads.values()]


def reading_order(thread: list[int], parents: Mapping[int, int], posted: Sequence[float | None]) -> list[int]:
    """Each comment followed by its replies: by time if all have one, and otherwise in file order."""
    if None not in posted:
        thread = [comment for _, comment in sorted(zip(posted, thread, strict=True))]
    replies = defaultdict(list)
    for comment in thread:
        replies[parents.get(comment)].append(comment)
    order: dict[int, None] = {}
    # Starting also from every comment reaches those whose parents form a circle.
    waiting = (replies[None] + thread)[::-1]
    while waiting:
        if (comment := waiting.pop()) not in order:
            order[comment] = None
            waiting += replies.get(comment, [])[::-1]
    return list(order)
