"""Runs of digits, however they are written, and whether each is a personal number or a harmless one."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from corpus.privacy.cues import cue_before, cue_values, pattern
from corpus.privacy.findings import ID, PAYMENT, PHONE, POSSIBLE_PHONE, Finding, IsName, Rule
from corpus.privacy.folding import BLANK, Folded

_SHORTEST = 7
_LETTERS_AS_DIGITS = str.maketrans("oil|sb", "011158")

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"(?:[0-2]?\d|3[01])"
_HARMLESS = rf"""
    (?=\d) (?<!\d) (?<!\d[./:,-])
    (?: \d{{1,3}} (?::\d{{1,2}}){{1,2}} (?: - \d{{1,2}} (?::\d\d){{0,2}} )?               # time or verse
      | {_DAY} (?P<mark>[./-]) {_DAY} (?P=mark) (?:{_YEAR}|\d\d)                          # date
      | {_YEAR} (?P<mark>[./-]) {_DAY} (?P=mark) {_DAY}
      | \d{{1,2}} \. \d{{1,2}} (?: - \d{{1,2}} \. \d\d )?                                 # time or decimal
      | \d \. \d{{3,8}}
      | \d{{1,3}} (?: (?:,\d{{2,3}}){{0,5}} ,\d{{3}} | (?:\.\d{{3}}){{0,4}} \.000 ) (?:[.,]\d\d)?   # amount
      | \d{{1,4}} (?: % | (?:st|nd|rd|th)\b )
    ) (?! [./:-]?\d )
"""
_GROUP = r"""
    (?: (?: (?<![a-z]) [oil]{1,2} )? \d++ (?: [oil|sb]{1,3} \d++ )*+ (?: [oil]{1,3} (?![a-z]) )?
      | (?<![^\W\d]) (?: $number_word ){1,15} (?![^\W\d])
      | (?=o) (?<=\d\W?) o{1,3} (?=\W?\d) | (?=o) (?<=$number_word\ ) oh? (?=\ (?:$number_word|oh?)\b) )
"""
_GAP = r"(?: [^\w\0=:%$₹€£]{0,5}+ | _{1,3} | \s$number_joiner\s | (?<=\d)[a-z](?=\d) )"
_RUN = rf"""
    (?= [\d(+] | \b\w ) (?P<plus> \(?\+\s?\(? | \((?=\d+\)) )?
    (?P<group>{_GROUP}) (?: {_GAP} (?P<group>{_GROUP}) )*+
"""
_SPLIT_MOBILE = r"(?<!\d) (?P<half>[6-9]\d{4}) [^\d\0]{4,30} (?P<half>\d{5}) (?!\d)"

_CUES = ((r"\b$payment_cue\b", PAYMENT), (r"\b$id_cue\b", ID), (r"\b$phone_cue\b | [📞📱☎📲]", PHONE))


class Run(NamedTuple):
    start: int
    end: int
    groups: list[str]
    international: bool


def _numbers(text: Folded, _: IsName | None) -> Iterator[Finding]:
    rest = pattern(_HARMLESS).sub(lambda harmless: BLANK * len(harmless[0]), text.lower)
    for match in pattern(_RUN).finditer(rest):
        if match.end() - match.start() < _SHORTEST:
            continue
        groups, ends = [_digits(group) for group in match.captures("group")], match.ends("group")
        groups = _join_tens(groups, match.captures("group"))
        # The "24" of "98400 12345 24 hours" belongs to the sentence.
        spaced = rest[match.starts("group")[-1] - 1].isspace()
        complete = sum(map(len, groups[:-1])) in (10, 12, 16) and len(groups[-2]) > 3
        if spaced and complete and len(groups[-1]) < 3:
            groups, ends = groups[:-1], ends[:-1]
        run = Run(match.start(), ends[-1], groups, "+" in (match["plus"] or ""))
        if verdict := _judge(run, text.lower):
            yield Finding(run.start, run.end, verdict)
    for match in pattern(_SPLIT_MOBILE).finditer(rest):
        if not any(half.endswith("00") for half in match.captures("half")[1:]) and not _is_quantity(
            rest, *match.span()
        ):
            in_halves = cue_before(r"\b$half_cue\b", rest, match.end() + 20, len(match[0]) + 45)
            verdict = PHONE if in_halves or _cue(rest, *match.span()) else POSSIBLE_PHONE
            yield from (Finding(start, end, verdict) for start, end in match.spans("half"))


def _digits(group: str) -> str:
    if group.isdigit():
        return group
    if words := pattern(r"$number_word").findall(group):
        return "".join(cue_values("number_word")[word] for word in words)
    return group.translate(_LETTERS_AS_DIGITS).replace("h", "")


def _join_tens(groups: list[str], written: list[str]) -> list[str]:
    """In "ninety eight", the ninety is one digit."""
    return [
        group[0]
        if len(group) == 2 and group[1] == "0" and group[0] > "1" and word.isalpha() and len(following) == 1
        else group
        for group, word, following in zip(groups, written, [*groups[1:], ""], strict=True)
    ]


def _cue(text: str, start: int, end: int) -> str:
    """The mask that the words around a number suggest."""
    for cue, mask in _CUES:
        if cue_before(cue, text, start, 35):
            return mask
    after = " ".join(text[end : end + 80].split()[:4])
    return next((mask for cue, mask in _CUES if pattern(cue).search(after)), "")


def _judge(run: Run, text: str) -> str:
    digits = "".join(run.groups)
    shape = [len(group) for group in run.groups]
    if len(digits) < _SHORTEST or len(set(digits)) == 1:
        return ""
    cue = _cue(text, run.start, run.end)
    if _is_card(digits, shape) and not _are_years(run.groups):
        return PAYMENT
    if run.international and len(digits) > _SHORTEST and not _is_round(digits):
        return PHONE
    if cue == PHONE and shape == [2, 4, 4] and abs(int(run.groups[1]) - int(run.groups[2])) > 30:
        # A Mexican number, whose halves may both look like years.
        return PHONE
    if _are_years(run.groups) or (all(map(_is_round, run.groups)) and min(shape) > 2):
        return PHONE if cue == PHONE and len(digits) == 10 and digits[0] in "6789" and shape != [5, 5] else ""
    if cue_before(r"\bisbn\b", text, run.start, 10):
        return ""
    if _is_quantity(text, run.start, run.end) and (len(shape) <= 2 or set(shape[1:]) == {3}):
        if cue == PHONE and len(digits) == 10:
            return PHONE
        return POSSIBLE_PHONE if shape == [10] and digits[0] == "9" else ""
    if _is_pattern(run.groups) and not (cue and len(digits) == 10):
        return ""
    if cue:
        return cue
    if shape in ([4, 4, 4], [3, 2, 4]):
        return ID
    return _judge_without_cue(run, digits, text)


def _judge_without_cue(run: Run, digits: str, text: str) -> str:
    written, groups = text[run.start : run.end], run.groups
    longest = max(map(len, groups))
    is_list = ", " in written or pattern(r"\s[+*x]\s | \s$number_joiner\s").search(written)
    if is_list and longest < 5 and not (len(digits) >= 10 and longest <= 2 and digits[0] in "056789"):
        return ""
    if len(digits) >= 9:
        is_amount = pattern(r"\d{1,3} (?:\.\d{3}){3,} | \d{1,3} (?:\ \d{3})+ \ 000").fullmatch(written)
        return "" if is_amount else PHONE
    is_date = pattern(rf"{_DAY}\ ?{_DAY}\ ?{_YEAR} | {_YEAR}[01]\d[0-3]\d").fullmatch(written)
    is_range = len(groups) == 2 and int(groups[0]) < int(groups[1]) and groups[1].endswith("0")
    is_code = text[run.start - 1 : run.start].isalpha() or text[run.start - 1 : run.start] == "#"
    if is_date or is_range or is_code or digits.endswith("000"):
        return ""
    if pattern(r"\d{3}-\d{4} | \d{4}[\ -]?\d{4}").fullmatch(written) or not any(map(str.isdigit, written)):
        return PHONE
    return POSSIBLE_PHONE if longest in (1, 7) else ""


def _is_card(digits: str, shape: list[int]) -> bool:
    if shape in ([4, 4, 4, 4], [4, 6, 5]):
        return digits[0] in "23456"
    if len(digits) not in (15, 16):
        return False
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0 and digits[0] in "3456" and not _is_round(digits)


def _is_round(digits: str) -> bool:
    return digits.endswith("00") and len(digits.rstrip("0")) <= 3


def _are_years(groups: list[str]) -> bool:
    """Years, perhaps with a count or a day between them."""
    years = sum(pattern(_YEAR).fullmatch(group) is not None for group in groups)
    return 2 * years >= len(groups) and max(map(len, groups)) == 4


def _is_quantity(text: str, start: int, end: int) -> bool:
    before = r"(?: [$₹€£] | \b$quantity_cue\b ) [\s.:]{0,3} $"
    return cue_before(before, text, start, 20) or pattern(r"\s? (?:$unit\b | [%$€] | /-)").match(text, end) is not None


def _is_pattern(groups: list[str]) -> bool:
    """Counting, or a few digits over and over."""
    if len(set("".join(groups))) <= 2 or (len(groups) > 2 and len(set(groups)) == 1):
        return True
    if len(groups) < 3 or max(map(len, groups)) > 6:
        return False
    return len({int(second) - int(first) for first, second in pairwise(groups)}) == 1


_WORD_GAP = r"(?:[^a-z]{0,2}| $number_joiner | oh? )"
RULES = (
    Rule(
        _numbers,
        r"\d",
        r"\d(?:(?:[^a-z\d\x00:]{0,5}|[a-z]|\W?[oilsb]{1,3}\W?| $number_joiner )\d){6}|\d\d[oil]{1,3}\W?\d"
        r"|\b[6-9]\d{4}\D+\d{5}\D"
        rf"|\d{{3}} $number_word |$number_word{_WORD_GAP}\d\W?(?:\d|$number_word)",
    ),
    Rule(_numbers, rf"$number_word{_WORD_GAP}$number_word", rf"(?:$number_word{_WORD_GAP}){{2}}(?:$number_word|\d)"),
)
