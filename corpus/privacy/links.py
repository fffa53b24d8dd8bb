"""E-mail addresses, payment addresses and URLs, plain or disguised."""

from collections.abc import Iterator

from corpus.privacy.cues import cue_before, pattern
from corpus.privacy.findings import EMAIL, PAYMENT, URL, Finding, IsName, Rule
from corpus.privacy.folding import Folded
from corpus.privacy.words import is_common, is_function_word, is_known_word, is_ordinary, looks_like_name, stems

_OPEN, _CLOSE = r"\s{0,2}[\[({<*_-]\s?", r"\s?[\])}>*_-]\s{0,2}"
_SPELLED_DOT = rf"(?: {_OPEN} (?:$dot|\.) {_CLOSE} | \s{{1,2}} $dot \s{{1,2}} )"
_DOT = rf"(?: {_SPELLED_DOT} | \ {{0,2}} \. \ {{0,2}} )"
_TIGHT_DOT = rf"(?: {_SPELLED_DOT} | \s\.\s | \. )"
_LABEL = r"[a-z0-9][a-z0-9-]{0,40}"
_SUFFIX = r"(?:$domain|$wordlike_domain) (?![a-z0-9])"
_MORE_SUFFIXES = rf"(?: {_TIGHT_DOT} {_SUFFIX} ){{0,2}}"

# Tamil is written without a space before a Latin address, so a mailbox is in one script or the other.
_MAILBOX_PART = r"(?: (?<![a-z0-9])[a-z0-9][a-z0-9_+%'-]{0,40} | \b[^\W\da-z]{1,40}+\d{0,6} )"
_MAILBOX = rf"""
    (?<![a-z0-9][_+%'-]?)
    (?P<mailbox> {_MAILBOX_PART} (?: (?: {_TIGHT_DOT} | \s$underscore\s ) {_MAILBOX_PART} ){{0,5}}
                 (?: (?:\ [a-z])? \ \d{{1,5}} )? )
"""
_AT = rf"(?: (?P<sign> {_OPEN} (?:$at|@|a) {_CLOSE} | @ ) | \s{{0,2}}@\s{{0,2}} | \s{{1,2}} $at \s{{1,2}} )"
_HOST = rf"""
    (?: (?P<provider>$mail_provider)
        (?: (?:{_DOT}|[\s,]{{0,2}}) $domain\b {_MORE_SUFFIXES} | {_DOT}{_SUFFIX}{_MORE_SUFFIXES} | \b )
      | {_LABEL} (?: {_TIGHT_DOT} {_LABEL} ){{0,3}}? (?: {_DOT} $domain\b | {_TIGHT_DOT} {_SUFFIX} ) {_MORE_SUFFIXES} )
"""
_PLAIN_EMAIL = r"(?<![a-z0-9_.+%-]) [a-z0-9_.+%-]{1,99}+ (?<!\.\.) @ (?:[\w-]{1,63}+\.){1,5} [a-z]{2,24}+"
_EMAIL = rf"{_MAILBOX} {_AT} {_HOST}"
_EMAIL_WITHOUT_AT = rf"{_MAILBOX} [\s\#&]{{1,2}} (?P<provider>$mail_provider) (?:{_DOT}|\s) {_SUFFIX} {_MORE_SUFFIXES}"
_MAILBOX_AND_PROVIDER = rf"{_MAILBOX} \ (?:$on\ )? $mail_provider (?:la|le|ku)? \b"
_SPACED_OUT_EMAIL = r"(?<!\S) (?:[a-z0-9._]\ ){3,40}+ @ (?:\ [a-z0-9.](?!\w)){5,40}"
_PAYMENT_ADDRESS = r"""
    (?<![\w.-]) (?P<mailbox>[\w.-]{2,64}+) (?: \s?@\s? | \s$at\s(?=ok) ) $payment_provider \b (?!\.[a-z]{2})
"""

_PATH_CHARACTER = r"""[^\s<>"\0\p{So}\p{Tamil}]"""
_PATH_END = r"(?<![.,;:!?)\]}'*])"
_FULL_URL = rf"""
    (?: (?:h[tx]{{2}}ps?|ftp) \s?:\s?//\s? | (?<![a-z])www\d?\. (?=\w) )
    (?: {_PATH_CHARACTER} | (?<=[/@=_-]) \p{{Tamil}}++ )+ {_PATH_END} (?: (?<=\(\w{{1,40}}) \) )?
"""
_BARE_URL = rf"""
    (?<![a-z0-9@-]) (?:www\s)? (?P<host> {_LABEL} (?: {_TIGHT_DOT} {_LABEL} ){{0,4}}? )
    (?: (?P<dot>{_DOT}) (?: (?P<sure>$domain) | $wordlike_domain ) (?![a-z0-9]) {_MORE_SUFFIXES} (?!\.[\w.]{{2,30}}/)
      | (?P<dot>\.) [a-z]{{2}} (?=/\w*\d) )
    (?P<path> (?: (?: / | \ /\ ? | (?<=\.[a-z]{{2,3}})/\  | \s$slash\s )
                  (?: [a-z0-9_@~+%?=&\#.-]{{1,200}} | \w{{1,60}} ) {_PATH_END} ){{1,8}} /? )?
"""


def _emails(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_PLAIN_EMAIL).finditer(text.lower):
        # "thanks...kavi@example.com" begins after the dots.
        lead = match[0].partition("@")[0].rfind("..")
        yield Finding(match.start() + (lead + 2 if lead >= 0 else 0), match.end(), EMAIL)
    for match in pattern(_EMAIL).finditer(text.lower):
        mailbox = match["mailbox"]
        spelled = match["provider"] or pattern(_SPELLED_DOT).search(match[0])
        if match["sign"] or not (is_common(mailbox) if spelled else is_ordinary(mailbox)):
            yield Finding.of(match, EMAIL)
    for match in pattern(_EMAIL_WITHOUT_AT).finditer(text.lower):
        if not is_ordinary(match["mailbox"]):
            yield Finding.of(match, EMAIL)
    for match in pattern(_SPACED_OUT_EMAIL).finditer(text.lower):
        yield Finding.of(match, EMAIL)


def _mailboxes(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """With neither "at" nor "com", only a request to write makes "quillfox gmail" an address."""
    for match in pattern(_MAILBOX_AND_PROVIDER).finditer(text.lower):
        mailbox = match["mailbox"]
        if len(mailbox) < 6 or not mailbox.isascii() or not mailbox[0].isalpha() or " " in mailbox:
            continue
        is_word = is_ordinary(mailbox) or any(map(is_known_word, stems(mailbox)))
        around = (
            f"{text.lower[max(0, match.start() - 25) : match.start()]} {text.lower[match.end() : match.end() + 25]}"
        )
        if not is_word and pattern(r"\b$write\b").search(around):
            yield Finding.of(match, EMAIL)


def _payment_addresses(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_PAYMENT_ADDRESS).finditer(text.lower):
        if " " not in match[0] or not is_ordinary(match["mailbox"]):
            yield Finding.of(match, PAYMENT)


def _full_urls(text: Folded, _: IsName | None) -> Iterator[Finding]:
    return (Finding.of(match, URL) for match in pattern(_FULL_URL).finditer(text.lower))


def _bare_urls(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """A missing space after a full stop ("video.in fact") looks like a host, so most need more evidence."""
    for match in pattern(_BARE_URL).finditer(text.lower):
        host, tight = match["host"], match["dot"] == "."
        if match["path"]:
            is_link = tight or not is_function_word(host)
        elif len(host) <= 2 or host.isdigit() or is_function_word(host):
            is_link = False
        elif match["sure"]:
            is_link = tight or (match["dot"] != ". " and not is_ordinary(host))
        else:
            announced = cue_before(r"\b$link\b", text.lower, match.start(), 25)
            is_link = tight and (announced or looks_like_name(host) or "-" in host) and not is_ordinary(host)
        if is_link or host.startswith("www"):
            yield Finding.of(match, URL)


RULES = (
    Rule(_payment_addresses, r"(?:@ ?| $at )$payment_provider\b"),
    Rule(_emails, r"$mail_provider|[\[({<*_-] ?(?:$at|@|a) ?[\])}>*_-]|@ . . |[a-z0-9_]@[a-z0-9-]+\.[a-z]"),
    Rule(
        _emails,
        r"\. ?$domain\b|(?:\.| \. )$wordlike_domain\b|\b$dot\b|\.[\])}]",
        r"[^\s] {0,2}(?:@|\b$at\b) {0,2}[\w.-]+\W*(?:\.|$dot)",
    ),
    Rule(_mailboxes, r"$mail_provider", r"\b$write\b"),
    Rule(_full_urls, r": ?//|www\d?\."),
    Rule(
        _bare_urls,
        r"\. ?$domain\b|[a-z0-9]\.$wordlike_domain\b|\. ?[a-z]+ ?/|\b$dot\W+(?:$domain|$wordlike_domain)\b|\.[\])}]",
    ),
)
