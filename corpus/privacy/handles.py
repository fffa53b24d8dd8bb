"""Account names written without an "@"."""

from collections.abc import Iterator

from corpus.privacy.cues import cue_before, cues, pattern
from corpus.privacy.findings import USER, Finding, IsName, Rule
from corpus.privacy.folding import Folded
from corpus.privacy.introductions import end_of_name
from corpus.privacy.words import is_capitalised, is_common, is_english, is_function_word, is_ordinary, looks_like_name

_HANDLE = r"(?P<handle> \$? \w{1,40}+ (?: [.-] \w{1,30}+ ){0,4}+ (?:\#\d{4})? )"
_PUNCTUATION = r"[\s:=>\"'(.,\p{So}-]{1,6}+"
_SERVICE = r"(?: $platform (?:'s|la|le)? | user_?name | user\ name | user\ id | gamer\ ?tag | handle | usuario )"
_AFTER_SERVICE = rf"""
    \b (?: (?P<owner>$possessive) \s (?:\w{{1,12}}\s(?:de\s)?)?? )? (?: {_SERVICE} | (?P<bare>id|ஐடி) )
    (?: {_PUNCTUATION} (?: (?P<label>$account_word) | (?P<link>$linking_word) | (?P<self>$copula)
                         | (?:de\ )?$platform ) \b ){{0,4}}+
    (?P<punctuation>{_PUNCTUATION}) (?= {_HANDLE} )
"""
_BEFORE_SERVICE = rf"""
    (?=[\w$]) (?<!\w) (?: (?P<invited>$follow) \s (?:me\s)? (?:(?:at|as|como|a)\s)? )? (?<![\w.\#-]) {_HANDLE}
    (?: \s (?: (?P<link>$on) \s )? $platform (?:la|le)? \b (?P<label>\s$account_word\b)? | (?(invited)|(*FAIL)) )
"""
_UNMISTAKABLE = r"""
    (?<![\w\#./-])
    (?: /?u/ [\w-]{3,20}+ | \p{L}[\w.]{1,31}+ \#\d{4}\b
      | (?P<underscored> (?=[a-z0-9.]{0,30}_) [a-z0-9_]{3,40}+ (?:\.[a-z0-9_]{1,20}+){0,2}
                       | [a-z]{2,20}\.[a-z0-9]*_\w+ ) )
"""


def _has_handle_shape(token: str) -> bool:
    """Letters with digits, underscores or dots, but not "100k", "2nd" or "good.so"."""
    words = pattern(r"[^\W\d_]+").findall(token)
    if sum(map(len, words)) < 3 or pattern(r"\d+(?:$unit|st|nd|rd|th) | covid-?19").fullmatch(token):
        return False
    if pattern(r"[\d_$]").search(token):
        return True
    return (
        "." in token
        and not any(map(is_common, words[1:]))
        and not is_function_word(words[0])
        and not all(map(is_ordinary, words))
    )


def _is_unknown_word(token: str) -> bool:
    return len(token) > 3 and token.isalpha() and token.isascii() and not is_ordinary(token)


def _after_service(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_AFTER_SERVICE).finditer(text.lower):
        handle, owner, link = match.group("handle", "owner", "link")
        start, end = match.span("handle")
        written = text.cased[start:end]
        has_colon = pattern(r"[:=>-]").search(match["punctuation"]) is not None
        if handle in cues("platform") or handle in cues("account_word") or (match["bare"] and not (owner or has_colon)):
            continue
        labelled = match["label"] or match["bare"]
        # Only English has a dictionary to tell a short handle from a word.
        shortest = 6 if is_english(text.lower[end : end + 40]) else 9
        # "en" is Tamil for "my", but Spanish for "on".
        owned = owner and (labelled or (owner not in cues("linking_word") and (link or len(handle) >= shortest)))
        # "insta id kudunga" asks for a handle; "my insta id mugil" and "insta id: mugil" give one.
        given = has_colon or owned or link in ("as", "como")
        given = given or (match["self"] and cue_before(r"\b$follow\b", text.lower, match.start(), 20))
        camel_case = pattern(r"\p{Ll}{2}\p{Lu}\p{Ll}").search(written)
        is_name = len(handle) > 2 and looks_like_name(handle) and (given or not (link or is_ordinary(handle)))
        is_word = _is_unknown_word(handle) and (given or camel_case or (labelled and link))
        is_phrase = given and pattern(r"\w{2,}(?:\.\w{2,})+ | \w+(?:-\w+){2,}").fullmatch(handle)
        if is_name or (is_word and is_capitalised(written)):
            yield Finding(start, end_of_name(text, written, end), USER)
        elif is_word or is_phrase or _has_handle_shape(handle):
            yield Finding(start, end, USER)


def _before_service(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_BEFORE_SERVICE).finditer(text.lower):
        handle = match["handle"]
        given = match["link"] and (match["invited"] or " " in match["link"])
        if _has_handle_shape(handle) or (given and _is_unknown_word(handle)):
            yield Finding.of(match, USER, "handle")


def _unmistakable(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_UNMISTAKABLE).finditer(text.lower):
        if token := match["underscored"]:
            # Underscores also join ordinary words, censor them ("f_ck") and mark _emphasis_.
            words = pattern(r"[a-z]{3,}").findall(token)
            if not words:
                continue
            joined = "_" in token.strip("_") or any(map(str.isdigit, token))
            numbered = any(map(str.isdigit, token)) and (len(words) > 1 or not is_ordinary(words[0]))
            if not (joined and (numbered or any(map(looks_like_name, words)))):
                continue
        yield Finding.of(match, USER)


_ANY_SERVICE = r"(?:$platform(?:la|le|'s)?|user ?name|user id|gamer ?tag|handle|usuario|id|ஐடி)"
_SIGN_OF_HANDLE = r"[a-z][\d_.]\w|[a-z][\d_]|[\d_][a-z]{3}|[$][a-z]|(?-i:[a-z][A-Z])|\b$name\b|$name_ending\b"
RULES = (
    Rule(
        _after_service,
        rf"\b{_ANY_SERVICE}\b",
        rf"\b{_ANY_SERVICE}(?: ?[:=>-]| (?:$account_word|as|como)\b|(?:\b\w*){{0,8}}(?:{_SIGN_OF_HANDLE}))"
        rf"|\b{_ANY_SERVICE},? $copula\b|\b$possessive (?:\w+ ){{0,2}}{_ANY_SERVICE}\b",
    ),
    Rule(
        _before_service,
        r"\b(?:$platform(?:la|le)?|$follow)\b",
        r"[a-z][\d_.]\w* (?:$on )?$platform|\b$follow (?:\w+ ){0,2}[a-z]+[\d_.]\w"
        r"|\b$follow (?:\w+ ){1,3}$on $platform\b| $possessive $platform\b",
    ),
    Rule(_unmistakable, r"_|u/|#\d", r"[^\w@#][a-z0-9.]*_|\bu/\w|\w#\d{4}"),
)
