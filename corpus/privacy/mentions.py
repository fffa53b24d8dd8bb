"""Mentions: "@handle", "@Display Name", "+Display Name", and a bare name before a no-break space."""

from collections.abc import Iterator

from corpus.privacy.commenters import LONGEST_NAME
from corpus.privacy.cues import cues, pattern
from corpus.privacy.findings import USER, Finding, IsName, Rule
from corpus.privacy.folding import BLANK, Folded
from corpus.privacy.words import (
    WORD,
    is_capitalised,
    is_common,
    is_english,
    is_function_word,
    is_listed_name,
    is_ordinary,
    looks_like_name,
)

_LINE_START = r"(?<= (?:^|[\n\t]) [\s\"]{0,4} )"
_MENTION = rf"""
    [@+] (?: (?<=(?<!@)@) @*+ (?P<gap>\ )? | (?P<plus> (?<= {_LINE_START} \+ ) (?=_{{0,3}}\p{{L}}) ) )
    [^\w\s@\#%!&,?\0]{{0,6}}+ (?P<handle> \w++ (?: [.·-] \w++ ){{0,8}}+ (?:'\p{{L}}{{3,20}}+)? )
"""
_TIME_OR_PRICE = r"\d{1,4} (?:[.-]\d{1,3}){0,3} (?:$unit|s|st|nd|rd|th)?"
_NEXT_WORD = (
    r"(?: \ \p{So}{1,4} | (?<=\b(?:\p{Lu}|(?i:$title)))\. )? \ (?P<word> \p{L}[\w]{0,30}+ (?:[.'-]\w{1,20}+){0,3}+ )"
)
_BEFORE_SENTENCE = r"""
    (?: (?:\ \p{Lu}\w{0,20}+){1,2} | \ \p{Ll}\w{1,20}+ )
    (?= \ \ \w | \ (?!The\ ) (?P<opener>\p{Lu}[\p{Ll}']{1,9}) \ \p{Ll} )
"""
_PHRASE_WORD = r"(?! (?i:$function_word|$sentence_opener) \b ) \p{L}{2,20}+ \b"
_REST_OF_PHRASE = rf"""
    (?: \ (?:(?:of|the)\ ){{0,2}} (?=\p{{Lu}}\p{{Ll}}) {_PHRASE_WORD} ){{1,3}}
  | (?: \ {_PHRASE_WORD} ){{2,3}} (?= \ (?i:$sentence_opener) \b )
"""
_UP_TO_NO_BREAK_SPACE = r"(?P<name> [^\n\t\xa0\0@]{0,60}? ) \ ? \xa0"
_BARE_NAME = rf"{_LINE_START} (?: $greeting [\ ,]+ )? (?=[^\s\"]) {_UP_TO_NO_BREAK_SPACE} (?P<gap> [\s,]|$ )?"
_NAME_WITHIN_LINE = r"(?r) \b (?P<name> (?:\p{Lu}\p{Ll}{1,20}\ ){1,2} \p{Lu}\p{Ll}{0,20} ) \xa0\s"
# A spreadsheet or an editor has turned the no-break space after a mention into a second plain one.
_NAME_BEFORE_TWO_SPACES = r"\A (?P<name> \p{Lu}\p{Ll}{1,20} (?:\ \p{Lu}\p{Ll}{0,20}){1,2} ) \ \ \S"
_SENTENCE_BREAK = r"[?!:;] | ,\s | \w{4}\.+ (?:\s|$) | \.\."


def _mentions(text: Folded, is_name: IsName | None) -> Iterator[Finding]:
    for match in pattern(_MENTION).finditer(text.lower):
        start, (first, end) = match.start(), match.span("handle")
        handle, gap, plus = match.group("handle", "gap", "plus")
        before = text.lower[start - 1 : start]
        known_end = _end_of_known_name(text, first, is_name) if is_name else 0
        if (plus is None and handle in cues("not_a_handle")) or (
            handle[0].isdigit() and pattern(_TIME_OR_PRICE).fullmatch(handle)
        ):
            is_mention = known_end > end or (
                handle.isalpha() and not before.isalnum() and _is_initial(text, first, end)
            )
        elif gap:
            opens = start < 8 and is_capitalised(text.cased[first:end]) and not is_common(handle)
            is_mention = opens or "_" in handle or looks_like_name(handle) or known_end > end
        elif plus is not None:
            # Further down, "+" may be the bullet of a list.
            opens = start < 8 and not text.lower[:start].strip()
            is_mention = opens and "\n+" not in text.lower
            is_mention |= bool(known_end) or not is_common(handle) or _end_of_guessed_name(text, first, end) > end
        elif before.isalnum() and before.isascii():
            # Inside a word, "@" is usually the letter: "b@stard".
            is_mention = bool(known_end) or "_" in handle or handle[-2:].isdigit() or looks_like_name(handle)
        else:
            is_mention = True
        if is_mention:
            sure_end = max(_end_of_marked_name(text, first), known_end if known_end > end else 0)
            if plus is not None and not (sure_end or known_end) and is_common(handle):
                sure_end = _end_of_phrase(text, end)
            yield Finding(start, max(end, sure_end or _end_of_guessed_name(text, first, end)), USER)


def _end_of_phrase(text: Folded, end: int) -> int:
    """A name that begins with a common word, as "+Lord of Owls" does, is a phrase. Zero if none follows."""
    match = pattern(_REST_OF_PHRASE).match(text.cased, end)
    return int(match.end()) if match else 0


def _is_initial(text: Folded, start: int, end: int) -> bool:
    return (text.cased[start:end].isupper() and end - start == 1) or _end_of_marked_name(text, start) > end


def _end_of_known_name(text: Folded, start: int, is_name: IsName) -> int:
    """Zero if no commenter's name begins here."""
    key, end = "", 0
    for count, word in enumerate(pattern(WORD).finditer(text.lower, start, start + 80)):
        if count > LONGEST_NAME or BLANK in text.lower[start : word.start()]:
            break
        key += word[0]
        if is_name(key):
            end = word.end()
    return end


def _end_of_marked_name(text: Folded, start: int) -> int:
    match = "\xa0" in text.lower[start : start + 64] and pattern(_UP_TO_NO_BREAK_SPACE).match(text.lower, start)
    if not match:
        return 0
    words = match["name"].split()
    if len(words) > 1 and "_" in words[0] and any(map(is_common, words[1:])):
        return 0
    spaced = text.lower[match.end() : match.end() + 1] == " "
    return match.end("name") if _could_be_name(text.cased[start : match.end("name")], 3 if spaced else 1) else 0


def _could_be_name(name: str, most_function_words: int) -> bool:
    """A no-break space also turns up in the middle of sentences and after them."""
    words = name.split()
    if not 0 < len(words) <= LONGEST_NAME:
        return False
    if pattern(_SENTENCE_BREAK).search(name) and not (len(words) == 2 and _is_full_name(name.rstrip("."))):
        return False
    grammar = [len(word) > 1 and not word[0].isupper() and is_function_word(word) for word in words]
    unfinished = grammar[-1] and most_function_words < 2 and is_ordinary(words[0].lower())
    return sum(grammar) <= most_function_words and not unfinished


def _is_full_name(name: str) -> bool:
    return all(word.isalpha() and looks_like_name(word) for word in name.lower().split())


def _end_of_guessed_name(text: Folded, start: int, end: int) -> int:
    """With nothing to mark its end, a display name runs for as long as its words look like part of one."""
    first = text.cased[start:end]
    is_word = first.isalpha() and (first.istitle() or first.islower() or first.isupper())
    if not is_word and not pattern(r"\p{Lu}?[^\W\d_\p{Lu}]*+ (?:[.'-][^\W\d_]++)*+").fullmatch(first):
        return end
    if end_before_sentence := _end_before_sentence(text, first, end):
        return end_before_sentence
    taken = [first]
    position = end
    while len(taken) < 5 and (match := pattern(_NEXT_WORD).match(text.cased, position)):
        word, position = match["word"], match.end()
        if word.lower() in cues("particle") and (after := pattern(_NEXT_WORD).match(text.cased, position)):
            following = after["word"].lower()
            if following in cues("particle") or (is_capitalised(after["word"]) and looks_like_name(following)):
                continue
        if not _continues_name(taken, word, text.lower[position : position + 40]):
            break
        taken.append(word)
        end = position
    return end


def _end_before_sentence(text: Folded, first: str, end: int) -> int:
    """In "@random girl You exist" and "@Artie Knight  it is", the sentence shows where it begins."""
    match = pattern(_BEFORE_SENTENCE).match(text.cased, end)
    if not match or (match["opener"] and not is_function_word(match["opener"].lower())):
        return 0
    words = match[0].lower().split()
    if is_function_word(words[-1]) or (any(map(is_common, words)) and not is_ordinary(first.lower())):
        return 0
    return int(match.end())


def _continues_name(taken: list[str], word: str, rest: str) -> bool:
    first, lower = taken[0], word.lower()
    if len(word) == 1:
        return word.isascii() and (not is_function_word(lower) or (word in "ERUOY" and is_english(rest)))
    if lower == first.lower() or pattern(r"(?:\p{L}\.)+\p{L}").fullmatch(word):
        return True
    if is_common(lower):
        return len(taken) == 1 and is_capitalised(word) and is_listed_name(lower) and not is_function_word(lower)
    if looks_like_name(lower):
        return word[0].isupper() or first.islower() or not is_ordinary(lower)
    if len(taken) > 1 and len(taken[-1]) > 1 and taken[0].lower() != "the":
        return False
    if is_capitalised(word):
        named = looks_like_name(first.lower())
        if is_ordinary(lower):
            # A plural that began the sentence would have more of it after it.
            is_subject = lower.endswith("s") and _goes_on(rest)
            begins_sentence = is_subject or lower.endswith(("ing", "ed", "ly"))
            return first[0].isupper() and (named or is_ordinary(first.lower()) or not begins_sentence)
        return named or first[0].isupper() or is_english(rest)
    if is_ordinary(lower) or not word.isalpha():
        return False
    return first.isupper() if word.isupper() else is_english(rest)


def _goes_on(rest: str) -> bool:
    return pattern(r"\ (?!$sentence_opener\b) \p{L}").match(rest) is not None


def _bare_names(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_BARE_NAME).finditer(text.lower):
        name = text.cased[slice(*match.span("name"))]
        words = pattern(WORD).findall(name)
        if name.startswith("+") or not any(character.isalpha() for character in name):
            continue
        unknown = any(word.isascii() and not is_ordinary(word.lower()) for word in words) or _is_full_name(name)
        if match.start() > 4:
            is_marked = all(map(is_capitalised, words)) and any(looks_like_name(word.lower()) for word in words)
        elif match["gap"]:
            is_marked = True
        else:
            short = len(words) <= 3 and not any(is_function_word(word.lower()) for word in words)
            is_marked = short and (unknown or name.isupper()) and text.lower.count("\xa0") <= 2
        if is_marked and _could_be_name(name, 1):
            yield Finding.of(match, USER, "name")


def _names_within_line(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_NAME_WITHIN_LINE).finditer(text.cased):
        words = match["name"].lower().split()
        if any(map(looks_like_name, words)):
            skipped = len(words[0]) + 1 if is_common(words[0]) else 0
            yield Finding(match.start() + skipped, match.end("name"), USER)


def _names_before_two_spaces(text: Folded, _: IsName | None) -> Iterator[Finding]:
    if match := pattern(_NAME_BEFORE_TWO_SPACES).match(text.cased):
        words = match["name"].lower().split()
        if any(map(looks_like_name, words)) and not any(is_common(word) for word in words if len(word) > 1):
            yield Finding.of(match, USER, "name")


RULES = (
    Rule(_names_before_two_spaces, r"\b(?-i:[A-Z][a-z]+ [A-Z][a-z]*)  "),
    Rule(_mentions, r"@|[\n\t][ \xa0\"]*\+[^\d\s]"),
    Rule(_bare_names, r"\xa0", r"[\n\t][^@\x00\xa0]+\xa0"),
    Rule(_names_within_line, r"\xa0\s", r"[^\n\t@]\b(?-i:[A-Z][a-z]+ [A-Z][a-z]*)\xa0\s"),
)
