"""Street addresses. One is found by its street, then grown over the parts on either side."""

from collections.abc import Iterator

from corpus.privacy.cues import cue_before, cues, pattern
from corpus.privacy.findings import ADDRESS, POSSIBLE_ADDRESS, Finding, IsName, Rule
from corpus.privacy.folding import Folded
from corpus.privacy.words import is_capitalised, is_common, is_function_word, is_ordinary

_NUMBER = r"[a-z]?-? \d{1,5}+ (?: -?[a-z]\b | \ [a-d](?=,) )? (?: \s?[/-]\s? \d{1,4}+ [a-z]?\b ){0,2} (?![:%]|\.\d)"
_YEAR = r"(?:19|20)\d\d"
_HOUSE = r"(?: \b$house (?![a-z]) [\s.:\#-]{0,3} | \#\s? )"
_ORDINAL = r"\d{1,3} (?:st|nd|rd|th|-?வது|-?ஆவது|-?ஆம்|ம்)"
_WORD = r"\p{L}[\w']{0,25}+ (?:[.-]\p{L}\w{0,20}+){0,3}+"
_NAME_WORD = rf"(?: {_ORDINAL} | (?! (?:$function_word|$unit|$not_a_street) \b (?!\.) ) {_WORD} \.? )"
_STREET = r"(?: (?P<sure>$street) | $wordlike_street ) \b"
_COMMA = r"(?: \.?\ ?[,\n]\s{0,2} | \.?\ {1,2} | \ ?-\ ? )"
_FLAT = rf"(?: (?: \b$flat [\s.:\#-]{{1,3}} (?:no\.?\s?)? | \#\s? ) (?:{_NUMBER}|[a-z]\b) | {_ORDINAL}\ $flat\b )"
_UK_POSTCODE = r"[a-z]{1,2}\d[a-z\d]?\ \d[a-z]{2}"
_POSTCODE = rf"(?: \d{{3}}\ ?\d{{3}} | \d{{5}}(?:-\d{{4}})? | {_UK_POSTCODE} | [a-z]\d[a-z]\ ?\d[a-z]\d ) \b (?!\ ?\d)"

_NUMBER_FIRST = rf"""
    (?= [\d\#] | \b\w ) (?: (?P<house>{_HOUSE}) | (?<![\w/$₹-]|\d[.:,]) ) (?P<number>{_NUMBER}) {_COMMA}
    (?: (?: (?P<word>{_NAME_WORD}) ,?\ {{1,2}} ){{1,5}} {_STREET}                          # 48 Alder Road
      | (?: {_NAME_WORD} ,?\  ){{0,2}} (?P<word>\w{{3,25}}?) (?P<sure>$street_ending) \b   # 14, Gandhipuram
      | (?P<sure>$street_after_number) \  (?:$particle\ ){{0,2}} (?P<word>{_NAME_WORD})    # 12 Rue Hugo
        (?:\ (?P<word>{_NAME_WORD}) (?=,))? )
"""
_NUMBERED_STREET = r"\d{1,3}[a-z]? (?=\ (?:de\ |\#|n))"
_STREET_FIRST = rf"""
    \b (?P<kind>$street_first) (?: \.\ ? | \  | (?<=/) )                                   # Calle Mayor 12
    (?: (?: (?:$particle|el)\  ){{0,2}} (?: (?P<word>{_NAME_WORD}) | {_NUMBERED_STREET} ) ,?\  ){{1,4}}?
    (?P<house>{_HOUSE}°?\ ?)? (?P<number>{_NUMBER}) (?! \ ?(?:$unit|de\ \w+\ \#?\d|no) \b | \ \# )
  | \b (?P<word>\w{{3,25}}?) (?P<house>strasse|straat) \  (?P<number>{_NUMBER})            # Lindenstraße 14
"""
_WITHOUT_NUMBER = rf"\b (?: (?P<word>{_NAME_WORD}) \  ){{1,3}} (?P<sure>$street) \b"
_SURE_PART = rf"""
    {_FLAT}
  | (?: \b$postcode_cue [\s.:-]{{0,3}} | [a-z]{{2,3}}\ (?=\d{{5}}\b|[a-z]\d[a-z]) )? {_POSTCODE}   # OR 97205
  | \d{{1,2}} \.? [oa°] (?!\w) (?:\ ?[a-f]\b)?                                                     # 3º B
  | (?: {_NAME_WORD}\  ){{1,3}} $street \b | {_ORDINAL}\ $wordlike_street \b                       # Anna Nagar
  | (?: {_WORD} (?<!\b$function_word) \  ){{0,2}} {_WORD} (?<!\b$function_word|\b$home)
    [\ ,-]{{1,3}} {_POSTCODE}                                                                      # Leeds LS6 2QT
  | (?:en\ la\ )? $area_first \.?\ (?:$particle\ ){{0,2}} {_WORD}                                  # Col. Centro
  | $place (?:\ ?-\ ?\d{{1,3}}|\ \d\d?)? \b                                                        # Chennai 42
  | (?:{_NAME_WORD}\ )? $area \b | $state\ \d{{4}}\b
"""
_PART = rf"(?P<comma>{_COMMA}) (?: (?P<sure>{_SURE_PART}) | (?:$particle\ ){{0,2}} (?P<word>{_WORD}) )"
_DIRECTIONS = rf"""
    (?: ,\ ? | \  ) (?: (?:and\ )? (?!no\ 1\b) {_HOUSE}{_NUMBER} (?! \w | \ $unit\b )
                    | (?:$landmark|$nearby) (?:\ (?:to|the|el|la)){{0,2}} (?: \ (?P<word>{_WORD}) ){{1,5}}
                    | (?: (?!$function_word\b) {_WORD}\  ){{1,3}} $landmark_after \b )
"""
_PARTS_BEFORE = rf"""
    (?: (?: {_FLAT} | {_HOUSE}{_NUMBER} ) (?: ,\ ? (?:{_NAME_WORD}\ ){{0,2}} {_NAME_WORD} )? {_COMMA} ){{1,3}} \Z
"""
_ON_ITS_OWN = rf"""
    \b (?: $post_box [\s.\#]{{0,3}} \d{{1,6}}\b
         | $postcode_cue (?:\s$linking_word)? [\s.:-]{{1,3}} \K {_POSTCODE}
         | $place [\ ,-]{{1,3}} \K [1-8]\d\d\ ?\d\d\d (?<!000) \b (?!\ ?\d|\ $unit\b)
         | (?P<dwelling>$flat|$house) [\s.:\#-]{{1,3}} {_NUMBER} (?=,) )
"""
_WITHOUT_STREET = rf"""
    \b $home \  (?:$linking_word\ ){{1,2}} (?:{_HOUSE})?
    (?P<told> {_NUMBER} ,? (?:\ (?P<word>{_NAME_WORD})){{1,2}}?
            | (?:(?P<word>{_NAME_WORD})\ ){{1,3}} {_HOUSE}? {_NUMBER} )
    (?! \w | \ $unit\b )
  | \b (?: (?P<word>{_NAME_WORD}) \  ){{1,2}} {_HOUSE}? {_NUMBER} (?= ,?\ (?:$area_first|$postcode_cue) \b )
  | (?<![\w/,.-]) (?P<locality> {_NUMBER} ,\ ? (?P<word>{_NAME_WORD}) ) (?=,)
"""
_LANDMARK = r"\b $lives \s (?:\w{1,15}\s){0,4}? (?P<landmark> $landmark \s [^\n.,!?\0]{3,40} )"
_MOST_PARTS = 12


def _is_home(text: Folded, start: int) -> bool:
    return cue_before(r"\b$home\b", text.lower, start, 30)


def _grow(text: Folded, start: int, end: int) -> tuple[Finding, bool]:
    """The whole address, and whether a part such as a postcode or a flat confirmed it."""
    confirmed = False
    if before := pattern(_PARTS_BEFORE).search(text.lower, max(0, start - 80), start):
        start, confirmed = before.start(), True
    listed = False
    for _ in range(_MOST_PARTS):
        if (directions := _end_of_directions(text, end)) > end:
            end, listed = directions, True
            continue
        part = pattern(_PART).match(text.lower, end)
        if not part:
            break
        after_comma = "," in part["comma"]
        if part["sure"]:
            confirmed = confirmed or after_comma or any(map(str.isdigit, part["sure"]))
            listed = not part["sure"][-1].isdigit() or (after_comma and part["sure"].isdigit())
        else:
            word = text.cased[slice(*part.span("word"))]
            capital = is_capitalised(word) or (word.isupper() and len(word) == 2)
            closed = pattern(r"\s*(?:[,.]|$)").match(text.lower, part.end())
            is_place = capital or (after_comma and closed and not is_ordinary(part["word"]))
            if not is_place or is_function_word(part["word"]) or ("." in part["comma"] and not after_comma):
                break
            if not (after_comma or listed) or (is_common(part["word"]) and closed is None and after_comma):
                break
            listed = True
        end = part.end()
    return Finding(start, end, ADDRESS), confirmed


def _end_of_directions(text: Folded, end: int) -> int:
    """A house number or a landmark after an address narrows it down. Neither proves that it is one."""
    match = pattern(_DIRECTIONS).match(text.lower, end)
    if not match or not match["word"]:
        return int(match.end()) if match else end
    for index, (first, last) in enumerate(match.spans("word")):
        word = text.lower[first:last]
        named = text.cased[first].isupper() or word in cues("place")
        if is_function_word(word) or (index and not named and (is_common(word) or index > 2)):
            break
        end = last
    return end


def _is_named(text: Folded, spans: list[tuple[int, int]]) -> bool:
    """Capitals, an ordinal or an unknown word make "Maple Avenue" a name, where "bad road" is not."""
    words = [text.cased[start:end].rstrip(".") for start, end in spans]
    return any(word[0].isupper() or not is_ordinary(word.lower()) for word in words)


def _numbered(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_NUMBER_FIRST).finditer(text.lower):
        address, confirmed = _grow(text, *match.span())
        named = _is_named(text, match.spans("word"))
        # "No 1" is usually praise.
        numbered = bool(match["house"]) and match["number"] != "1"
        if pattern(_YEAR).fullmatch(match["number"]):
            plain = False
        elif match["sure"]:
            plain = named or not (any(map(is_common, match.captures("word"))) or match[0].endswith("s"))
        else:
            is_title = not pattern(r"\b\p{Ll}").search(text.cased, match.end("number"), match.end())
            plain = is_title and not text.cased[match.start() : match.end()].isupper()
        if plain or confirmed or (numbered and named) or (_is_home(text, match.start()) and (named or match["sure"])):
            yield address


def _street_first(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_STREET_FIRST).finditer(text.lower):
        address, confirmed = _grow(text, *match.span())
        is_year = pattern(_YEAR).fullmatch(match["number"])
        is_street = match["kind"] not in cues("wordlike_street_first")
        named = _is_named(text, match.spans("word"))
        if confirmed or match["house"] or _is_home(text, match.start()) or (is_street and named and not is_year):
            yield address


def _without_number(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """A street alone is an address only if someone is said to live there, or a postcode follows."""
    for match in pattern(_WITHOUT_NUMBER).finditer(text.lower):
        spans = [span for span in match.spans("word") if not pattern("$home").fullmatch(text.lower, *span)]
        if not spans or not _is_named(text, spans[-1:]):
            continue
        start = next(span[0] for span in spans if span == spans[-1] or not is_common(text.lower[slice(*span)]))
        address, _confirmed = _grow(text, start, match.end())
        has_postcode = pattern(_POSTCODE).search(text.lower, address.start, address.end)
        if has_postcode or (_is_home(text, start) and text.lower[match.start("sure")].isascii()):
            yield address
        elif _is_home(text, start) and not is_ordinary(text.lower[slice(*spans[-1])]):
            yield address._replace(verdict=POSSIBLE_ADDRESS)


def _without_street(text: Folded, _: IsName | None) -> Iterator[Finding]:
    """As in "vive en Hidalgo 245" and "23, Mettupatti, Dindigul 624002"."""
    for match in pattern(_WITHOUT_STREET).finditer(text.lower):
        address, _confirmed = _grow(text, *match.span("told" if match["told"] else 0))
        if match["locality"]:
            is_address = pattern(_POSTCODE).search(text.lower, match.end(), address.end) is not None
        else:
            is_place = any(word in cues("place") for word in match.captures("word"))
            is_address = not is_place and not pattern(rf"\b{_YEAR}\b").search(match[0])
        if is_address and _is_named(text, match.spans("word")):
            yield address


def _on_its_own(text: Folded, _: IsName | None) -> Iterator[Finding]:
    for match in pattern(_ON_ITS_OWN).finditer(text.lower):
        address, confirmed = _grow(text, *match.span())
        if not match["dwelling"] or (address.end > match.end() and (confirmed or _is_home(text, match.start()))):
            yield address


def _landmarks(text: Folded, _: IsName | None) -> Iterator[Finding]:
    return (Finding.of(match, POSSIBLE_ADDRESS, "landmark") for match in pattern(_LANDMARK).finditer(text.lower))


RULES = (
    Rule(_numbered, r"\b(?:$street|$street_after_number)\b|$street_ending\b", r"\d"),
    Rule(
        _numbered,
        r" $wordlike_street\b",
        r"\d[\w,]* (?:[\w,.']+ ){0,4}(?-i:[A-Z\d])\w+ $wordlike_street\b"
        r"|\b(?:$home|$house|$flat)\b.*\d|\d.*\d{3} ?\d\d",
    ),
    Rule(_street_first, r"\b$street_first\b|\bc/|strasse|straat", r"\d"),
    Rule(_without_number, r"\b$street\b", r"\b$home\b|\d{3}"),
    Rule(
        _on_its_own,
        r"\W\w?\w?\d",
        r"\b(?:$post_box|$postcode_cue)\b|$place\W+\d{3} ?\d{3}|\b(?:$flat|$house)\W+\w?-?\d[\w/-]*,",
    ),
    Rule(_without_street, r"\b$home $linking_word ", r"\b$home (?:[^\s]+ ){1,5}#?\d"),
    Rule(_without_street, r"\d,|\d (?:$area_first|$postcode_cue)\b", r"\b(?:$area_first|$postcode_cue)\b|, ?\D.*\d{5}"),
    Rule(_landmarks, r"\b$lives\b", r"\b$landmark\b"),
)
