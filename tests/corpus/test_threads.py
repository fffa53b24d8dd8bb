from corpus.context import speaker_letter
from corpus.threads import find_threads, reading_order


def test_a_missing_parent_still_joins_its_replies():
    assert sorted(find_threads([(2, 1), (3, 2), (5, "gone"), (4, "gone"), (6, "other")])) == [[1, 2, 3], [4, 5], [6]]


def test_each_comment_is_followed_by_its_replies():
    parents = {1: 3, 2: 3, 4: 1}
    assert reading_order([1, 2, 3, 4], parents, [None] * 4) == [3, 1, 4, 2]
    assert reading_order([1, 2, 3, 4], parents, [20, 10, 0, 30]) == [3, 2, 1, 4]


def test_a_circle_and_a_very_deep_chain():
    assert reading_order([1, 2], {1: 2, 2: 1}, [None] * 2) == [1, 2]
    chain = {pk: pk - 1 for pk in range(1, 50_000)}
    [thread] = find_threads(chain.items())
    assert reading_order(thread, chain, [None] * 50_000) == list(range(50_000))


def test_speakers():
    assert [speaker_letter(number) for number in (0, 1, 26, 27)] == ["", "A", "Z", "AA"]
