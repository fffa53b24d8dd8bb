"""Writes a large YouTube scrape of real-looking comments: python -m benchmarks.comments DATA_FOLDER COUNT > FILE

Each comment is the first half of one comment from the founding corpus and the second half of another in the same
language, so that lengths, words and mentions are real but few comments are copies. Two in five are replies.
"""

import json
import random
import sys
from pathlib import Path

SYLLABLES = ["ka", "vi", "ma", "ran", "su", "ni", "tha", "pri", "ya", "de", "lo", "mu", "gan", "sel", "vam", "ri"]


def main(folder: Path, count: int) -> None:
    chance = random.Random(0)
    languages: dict[str, list[list[str]]] = {}
    for path in sorted(folder.glob("corpora/homotransphobia/*.tsv")):
        texts = (line.partition("\t")[2].strip() for line in path.read_text("utf-8").split("\n")[1:])
        languages.setdefault(path.name.split("_")[0], []).extend(text.split(" ") for text in texts if text)
    pools, top = list(languages.values()), ""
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
        print(json.dumps(comment, ensure_ascii=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
