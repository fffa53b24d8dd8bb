"""Choose the few rules worth running on a comment."""

from collections.abc import Callable, Iterable, Sequence

import re2

from corpus.privacy.cues import expand
from corpus.privacy.findings import Finder, Rule

_Matcher = Callable[[bytes], list[int] | None]


def _automaton(gates: Iterable[str]) -> _Matcher:
    """Tells which of the gates match, in one pass."""
    options = re2.Options()
    options.case_sensitive = False
    options.max_mem = 48 << 20
    automaton = re2.Set.SearchSet(options)
    for gate in gates:
        # RE2 sees no word boundary beside a Tamil letter. Comments are padded, so this holds at their ends too.
        automaton.Add(expand(gate.replace(r"\b", "[^a-z]")))
    automaton.Compile()
    match: _Matcher = automaton.Match
    return match


class Gates:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._first = _automaton(rule.gate for rule in rules)
        self._rules = [(rule.find, _automaton([rule.second_gate]) if rule.second_gate else None) for rule in rules]

    def finders(self, cased: str) -> Sequence[Finder]:
        padded = f"\n{cased} ".encode()
        opened = self._first(padded)
        if not opened:
            return ()
        finders: list[Finder] = []
        for index in sorted(opened):
            find, second = self._rules[index]
            if find not in finders and (second is None or second(padded)):
                finders.append(find)
        return finders
