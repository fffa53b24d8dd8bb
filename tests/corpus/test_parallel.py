import os
import time
from multiprocessing import active_children

from corpus.parallel import spread_apart
from tests.install import until


def test_long_calls_get_helpers_of_their_own_which_end_when_the_job_is_given_up():
    before = set(active_children())
    [(note, helper)] = spread_apart(os.getpid, [("first", ())])
    assert note == "first" and helper not in {os.getpid(), *(each.pid for each in before)}
    results = spread_apart(time.sleep, [("quick", (0,)), ("endless", (3600,))])
    assert next(results) == ("quick", None)
    results.close()
    until(lambda: set(active_children()) <= before)
