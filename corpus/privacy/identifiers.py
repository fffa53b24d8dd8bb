"""Identity, payment and network identifiers that have a shape of their own."""

import ipaddress
from collections.abc import Iterator

from corpus.privacy.cues import cue_before, pattern
from corpus.privacy.findings import ID, IP, PAYMENT, Finding, IsName, Rule
from corpus.privacy.folding import Folded

_ID_IN_ANY_CASE = r"""
    (?<![a-z0-9\#])
    (?: [a-z]{3} [abcfghjlpt] [a-z] \d{4} [a-z]                                   # PAN
      | [a-z]{4} \d{6} [hmx] [a-z]{5} [a-z0-9] \d                                 # CURP
      | \d{8} -? [a-z] | [xyz] -? \d{7} -? [a-z]                                  # DNI and NIE
      | \d{1,2} \. \d{3} \. \d{3} - [\dk]                                         # RUT
      | \d{9} [vx]                                                                # Sri Lankan NIC
    ) (?![a-z0-9])
"""
_ID_IN_CAPITALS = r"""
    (?<![\w\#])
    (?: [A-Z]{3} \d{7} | [A-Z]{1,2} \d{7,8}                                       # voter card, passport
      | [A-Z]{3,4} -? \d\d [01]\d [0-3]\d -? [A-Z0-9]{3}                          # RFC
      | [A-Z]{2} (?:\ ?\d\d){3} \ ? [A-D]                                         # national insurance
      | [A-Z]{2} [\ -]? \d\d [\ -]? \d{4} [\ -]? \d{7}                            # Indian driving licence
      | (?:TN|PY|KL|KA|AP|TS|MH|DL) [\ -]? \d\d [\ -]? [A-Z]{1,2} [\ -]? \d{4}    # number plate
    ) \b
"""
_PAYMENT = r"""
    \b (?: [A-Za-z]{2}\d\d (?: \ ?[A-Z0-9]{4} | \ ?[a-z]{4}(?=\ ?\d) ) (?:\ ?\d[A-Z0-9]{3}){2,6} (?:\ ?\d{1,3})?  # IBAN
         | [A-Z]{4} 0 \d{6}                                                       # IFSC
         | 0x [0-9a-fA-F]{40} | bc1 [a-z0-9]{25,60}                               # wallets
         | [13] (?=\w*[A-Z]) (?=\w*[a-z]) (?=\w+\d) [A-HJ-NP-Za-km-z1-9]{25,34}
    ) \b
"""
_ANNOUNCED = r"""
    \b (?: $id_cue | (?P<payment>$payment_cue) ) \b (?: \W{1,3} (?:$house|$linking_word|$payment_cue|$phone_cue) ){0,3}
    \W{1,4} (?P<code> (?=(?:[a-z/-]{0,8}\d){5}) [a-z]{0,8} (?:[/-]?\d[a-z0-9]{0,20}+){1,4}+ ) \b (?![\ .,]\d|\s?$unit\b)
"""
_IP_DOT = r"(?: \. | \s?[\[(] (?:\.|$dot) [\])]\s? | \s (?:\.|$dot) \s )"
_IPV4 = rf"(?<!\d\.?) (?P<part>\d{{1,3}}) (?: {_IP_DOT} (?P<part>\d{{1,3}}) ){{3}} (?::\d{{2,5}})? (?!\.?\d)"
_IPV6 = r"(?<![\w:]) (?: [0-9a-f]{1,4} ::? ){1,7} [0-9a-f]{1,4} (?![\w:])"
_HARDWARE_ADDRESS = r"(?<![\w:]) (?=[\d:]*[a-f]) (?: [0-9a-f]{2} : ){5} [0-9a-f]{2} (?![\w:])"


def _shaped(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for shape, copy, mask in (
        (_PAYMENT, text.cased, PAYMENT),
        (_ID_IN_ANY_CASE, text.lower, ID),
        (_ID_IN_CAPITALS, text.cased, ID),
    ):
        for match in pattern(shape).finditer(copy):
            if not pattern(r"\D*\d{1,3}0{4,}\D*").fullmatch(match[0]):
                yield Finding.of(match, mask)


def _announced(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_ANNOUNCED).finditer(text.lower):
        # Digits alone are judged with the other numbers, unless too short to be among them.
        code = match["code"]
        if any(map(str.isalpha, code)) or (code.isdigit() and not match["payment"] and not code.endswith("000")):
            yield Finding.of(match, PAYMENT if match["payment"] else ID, "code")


def _is_ip_address(address: str) -> bool:
    try:
        ipaddress.ip_address(address)
    except ValueError:
        return False
    return True


def _ip_addresses(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_IPV4).finditer(text.lower):
        parts = match.captures("part")
        is_version = max(map(len, parts)) == 1 or cue_before(r"(?:version|\bv)\s?$", text.lower, match.start(), 9)
        if _is_ip_address(".".join(parts)) and (not is_version or cue_before(r"\bip\b", text.lower, match.start(), 25)):
            yield Finding.of(match, IP)
    for match in pattern(_IPV6).finditer(text.lower):
        if _is_ip_address(match[0]) and pattern(r"^\w{4}:").match(match[0]) and any(map(str.isdigit, match[0])):
            yield Finding.of(match, IP)
    for match in pattern(_HARDWARE_ADDRESS).finditer(text.lower):
        yield Finding.of(match, IP)


RULES = (
    Rule(
        _shaped,
        r"\d[\w ]\d",
        r"[a-z]\d{4}[a-z]|\d{6}-?[a-z]|\d{7}|[a-z]{4}-?\d{6}|\d\.\d{3}-[\dk]|\b(?:0x|bc1|[13])\w{25}"
        r"|\b[a-z]{2}[ -]?\d\d[ -]?(?:\d\d ?\d\d|[a-z]{1,2}[ -]?\d{4}|[a-z]{4} ?\d)",
    ),
    Rule(_announced, r"\b(?:$id_cue|$payment_cue)\b", r"\d{3}"),
    Rule(
        _ip_addresses,
        r"\d\W{0,2}(?:\.|$dot)\W{0,2}\d|[0-9a-f]:[0-9a-f:]",
        r"\d(?:\W{0,2}(?:\.|$dot)\W{0,2}\d+){3}|\w:[0-9a-f]*:[0-9a-f]*:|[0-9a-f]::",
    ),
)
