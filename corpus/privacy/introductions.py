"""People who give their own name, or someone else's."""

from collections.abc import Iterator

from corpus.privacy.cues import cue_before, cues, pattern
from corpus.privacy.findings import NAME, POSSIBLE_NAME, Finding, IsName, Rule
from corpus.privacy.folding import Folded
from corpus.privacy.words import (
    is_capitalised,
    is_common,
    is_function_word,
    is_listed_name,
    is_ordinary,
    looks_like_name,
)

_LEAD = r"[\ \t\xa0:,=\"'*.\p{So}-]{1,5}+ (?: (?:actually|also|now|just|is|es) \s )? (?: $title [.\s]{1,2} )?+"
_NAME_WORD = r"""
    (?P<initials> (?:[a-zஅ-ஹ]\p{M}?\.\ ?){0,3} )
    (?P<word> \p{L}[\p{L}\p{M}]{0,30}+ (?:['-]\p{L}{2,20}+){0,2}+ ) (?!\w)
"""
_NEXT_WORD = rf"[\ \xa0] (?P<particles> (?:$particle\ ){{0,2}} ) {_NAME_WORD}"
_ANNOUNCEMENT = r"(?: $own_name | (?<= (?:^|[\n.,;|]) \W{0,3} ) $name_label (?=\ ?[:=-]) )"
_LONGEST = 4


def end_of_name(text: Folded, first: str, end: int, *, generous: bool = False) -> int:
    """The words after the first belong to the name if they look like names, or are capitalised as it is."""
    for _ in range(_LONGEST):
        match = pattern(_NEXT_WORD).match(text.lower, end)
        if not match:
            break
        lower, word = match["word"], text.cased[slice(*match.span("word"))]
        if is_function_word(lower) or pattern(r"\s$after_own_name\b").match(text.lower, end):
            break
        if is_capitalised(word):
            belongs = not is_common(lower) or is_listed_name(lower)
        elif word.isupper() and len(word) > 2 and not first.isupper():
            # Surnames are often written in capitals.
            belongs = is_listed_name(lower) or not (is_common(lower) if generous else is_ordinary(lower))
        elif match["particles"]:
            belongs = looks_like_name(lower)
        elif looks_like_name(lower):
            belongs = generous or not (first[0].isupper() and word.islower() and is_ordinary(lower))
        elif generous and not is_ordinary(lower):
            belongs = True
        else:
            # Without capitals, an unknown word is a surname only where the clause ends or changes after it.
            ends = pattern(r"\s*(?:$|[^\w\s]|$function_word\b|$after_own_name\b)").match(text.lower, match.end())
            alike = first.isupper() == word.isupper() and not is_capitalised(first)
            belongs = (len(word) == 1 and word.isascii()) or (bool(ends) and alike and not is_ordinary(lower))
        if not belongs:
            break
        end = match.end()
    return end


def _names_after(cue: str, text: Folded, *, generous: bool = False) -> Iterator[tuple[str, int, int]]:
    """The first word of what may be a name, as it was written, and the span of the whole."""
    for match in pattern(rf"\b (?>{cue}\b) {_LEAD} (?= {_NAME_WORD} )").finditer(text.lower):
        first = text.cased[slice(*match.span("word"))]
        if match["word"] in cues("title"):
            continue
        listed = is_listed_name(match["word"])
        # Before an auxiliary, the word is a verb: "en peru naari pochu", my name is ruined.
        if not (listed or is_capitalised(first)) and pattern(r"\s$not_after_name\b").match(
            text.lower, match.end("word")
        ):
            continue
        if first == "Will" or listed or not is_common(match["word"]):
            yield first, match.start("initials"), end_of_name(text, first, match.end("word"), generous=generous)


def _is_name_when_announced(word: str) -> bool:
    lower = word.lower()
    if is_listed_name(lower):
        return True
    if is_capitalised(word):
        return not is_common(lower)
    return not is_ordinary(lower) and len(lower) > 1


def _own_names(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for first, start, end in _names_after(_ANNOUNCEMENT, text):
        if first == "Will" or _is_name_when_announced(first):
            yield Finding(start, end, NAME)


def _possible_own_names(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """What follows "I am" is seldom a name, so the word itself or what comes next has to show it."""
    for first, start, end in _names_after("(?:$copula|$maybe_own_name)", text):
        lower = first.lower()
        if is_ordinary(lower):
            is_name = is_listed_name(lower) and not is_common(lower) and (first[0].isupper() or _has_details(text, end))
            is_name = is_name or (is_capitalised(first) and len(lower) < 7 and _has_age(text, end))
        elif cue_before(rf"\b $copula {_LEAD} $", text.lower, start, 30):
            stands_out = is_capitalised(first) and not _is_in_title_case(text, start)
            is_name = stands_out or looks_like_name(lower) or _has_details(text, end)
        else:
            is_name = (
                is_listed_name(lower) or (looks_like_name(lower) and not first.islower()) or _has_details(text, end)
            )
            # Tamil script has no capitals, but "வணக்கம் நான் ஓவியா," can only be a name.
            is_name = is_name or (text.lower[end : end + 1] in ",.!" and _is_greeted(text, start))
        if is_name and len(lower) > 2 and not _is_admired(text, start, end):
            yield Finding(start, end, NAME)


def _pointed_names(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """Anyone may be meant by "this is Ravi", but "this is Ravi from Salem" is Ravi speaking."""
    for first, start, end in _names_after("$pointer", text):
        is_name = looks_like_name(first.lower()) or not is_ordinary(first.lower())
        if is_name and (_has_details(text, end) or (first[0].isupper() and _is_greeted(text, start))):
            yield Finding(start, end, NAME)


def _has_details(text: Folded, end: int) -> bool:
    return pattern(r"[\s,]+ $after_own_name\b").match(text.lower, end) is not None or _has_age(text, end)


def _has_age(text: Folded, end: int) -> bool:
    return pattern(r"(?: , | ,?\ $age_cue ) \ ?\d\d\b").match(text.lower, end) is not None


def _is_greeted(text: Folded, start: int) -> bool:
    return cue_before(r"\b$greeting\b", text.lower, start, 25)


def _is_admired(text: Folded, start: int, end: int) -> bool:
    """As in "I am Vijay fan", or "I am Maria's friend"."""
    return pattern(r"'s\b | \s$fan\b").search(text.lower, start, end + 15) is not None


def _is_in_title_case(text: Folded, position: int) -> bool:
    words = text.cased[max(0, position - 40) : position + 60].split()
    return len(words) > 5 and sum(word[0].isupper() for word in words) > 0.8 * len(words)


def _names_before_cue(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """The name comes first in "Arun here" and "Arun is my name"."""
    template = r"\b (?P<name> (?:(?P<first>\w{3,20})\ )? (?P<last>\w{3,20}) ) ,?\ (?: (?P<sure>$name_given) | here ) \b"
    for match in pattern(template).finditer(text.lower):
        start = match.start() if match["first"] and looks_like_name(match["first"]) else match.start("last")
        last = text.cased[slice(*match.span("last"))]
        if match["sure"]:
            is_name = _is_name_when_announced(last) and not is_function_word(match["last"])
        else:
            opens = cue_before(r"(?:^|[.!,]|\b$greeting(?:\ \w+)?)\s*$", text.lower, start, 20)
            is_name = opens and looks_like_name(match["last"]) and not is_common(match["last"])
        if is_name:
            yield Finding(start, match.end("name"), NAME)


def _other_names(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """Someone being outed, or a public figure: only a person can tell which."""
    # The span is what a coordinator masks with one key, so a word too many is better than half a name.
    for first, start, end in _names_after("$other_name", text, generous=True):
        if _is_name_when_announced(first):
            yield Finding(start, end, POSSIBLE_NAME)


_WITH_DETAILS = r"[^\s]+(?: [^\s]+){0,2}(?: $after_own_name\b|(?:,| $age_cue) ?\d\d\D)"
_SIGN_OF_NAME = rf"(?-i:[A-Z][a-z.])|(?:$name|[^\s]+$name_ending|$title)\b|{_WITH_DETAILS}"
_WEAK_CUE = r"\b(?:$copula|$maybe_own_name)"
RULES = (
    Rule(_own_names, r"\b$own_name\b|\b$name_label ?[:=-]"),
    Rule(_possible_own_names, rf"{_WEAK_CUE}\b", rf"{_WEAK_CUE}[ \t\xa0:,.\"-]+(?:{_SIGN_OF_NAME})"),
    Rule(_pointed_names, r"\b$greeting\b", r"\b$pointer (?-i:[A-Z])"),
    Rule(_possible_own_names, r"\b$greeting\b", r"\b$greeting\W+(?:[^\s]+ )?(?:$copula|$maybe_own_name) [^\x00-\x7f]"),
    Rule(_pointed_names, r" $after_own_name\b", rf"\b$pointer {_WITH_DETAILS}"),
    Rule(_names_before_cue, r" (?:$name_given|here)\b", r" $name_given\b|(?:\b$name|$name_ending),? here\b"),
    Rule(_other_names, r"\b$other_name\b"),
)
