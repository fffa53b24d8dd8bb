"""Choose the few rules worth running on a comment, in one pass over it."""

from collections.abc import Sequence
from functools import lru_cache

import re2

from corpus.privacy.cues import expand
from corpus.privacy.findings import Finder, Rule


class Gates:
    def __init__(self, rules: Sequence[Rule]) -> None:
        options = re2.Options()
        options.max_mem = 32 << 20
        self._automaton = re2.Set.SearchSet(options)
        gates = dict.fromkeys(gate for rule in rules for gate in rule.gates)
        # RE2 sees no word boundary beside a Tamil letter. Comments are padded, so this holds at their ends too.
        numbers = {gate: self._automaton.Add(expand(gate.replace(r"\b", "[^a-z]"))) for gate in gates}
        self._automaton.Compile()
        self._needs = [(rule.find, {numbers[gate] for gate in rule.gates}) for rule in rules]
        self._finders_for = lru_cache(maxsize=4096)(self._choose)

    def _choose(self, opened: frozenset[int]) -> tuple[Finder, ...]:
        return tuple(dict.fromkeys(find for find, needed in self._needs if needed <= opened))

    def finders(self, lower: str) -> tuple[Finder, ...]:
        opened = self._automaton.Match(f"\n{lower} ".encode())
        return self._finders_for(frozenset(opened)) if opened else ()
