"""Writes a large YouTube scrape of real-looking comments: python -m benchmarks.comments DATA_FOLDER COUNT > FILE

Each comment is the first half of one comment from the founding corpus and the second half of another in the same
language, so that lengths, words and mentions are real but few comments are copies. Two in five are replies.
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

SYLLABLES = ["ka", "vi", "ma", "ran", "su", "ni", "tha", "pri", "ya", "de", "lo", "mu", "gan", "sel", "vam", "ri"]
VOCABULARIES = [
    "the a this that is was and but with for about we you they I have think watched liked story song film interview "
    "family friends people teacher village city morning again always never really kind brave honest long funny thanks",
    "indha andha padam paatu kadhai romba konjam nalla irukku illa enakku unakku avanga namma ellarum pesunga "
    "sonnadhu paarunga puriyala pidikkum anna akka thambi ooru veedu innaiku eppo yen aana kandippa",
    "இந்த அந்த படம் பாடல் கதை மிகவும் நன்றாக இருக்கிறது இல்லை எனக்கு உங்கள் அவர்கள் நாம் எல்லோரும் பேச்சு "
    "பாருங்கள் பிடிக்கும் அண்ணா அக்கா தம்பி ஊர் வீடு இன்று எப்போது ஏன் ஆனால் குடும்பம் நண்பர்கள்",
]

# For each language, the words of each of its comments.
Pools = list[list[list[str]]]


def real_pools(folder: Path) -> Pools:
    languages: dict[str, list[list[str]]] = {}
    for path in sorted(folder.glob("corpora/homotransphobia/*.tsv")):
        texts = (line.partition("\t")[2].strip() for line in path.read_text("utf-8").split("\n")[1:])
        languages.setdefault(path.name.split("_")[0], []).extend(text.split(" ") for text in texts if text)
    if not languages:
        raise SystemExit(f"{folder} has no corpora/homotransphobia/*.tsv.")
    return list(languages.values())


def made_up_pools() -> Pools:
    """Harmless words in no order, for those who do not have the corpus."""
    chance = random.Random(0)
    return [[chance.choices(words.split(), k=chance.randint(6, 24)) for _ in range(5000)] for words in VOCABULARIES]


def scrape(pools: Pools, count: int) -> Iterator[str]:
    """Lines of JSON. A shorter scrape is the start of a longer one."""
    chance, top = random.Random(0), ""
    for number in range(count):
        first, second = chance.sample(chance.choices(pools, list(map(len, pools)))[0], 2)
        text = " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])
        author = " ".join("".join(chance.sample(SYLLABLES, 3)).title() for _ in range(2))
        cid = f"Ug{chance.getrandbits(96):024x}"
        if number and chance.random() < 0.4:
            cid = f"{top}.{cid}"
        else:
            top = cid
        comment = {"cid": cid, "text": text, "time": "1 day ago", "author": author, "channel": f"UC{author}"}
        yield json.dumps(comment, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    sys.stdout.writelines(scrape(real_pools(Path(sys.argv[1])), int(sys.argv[2])))
