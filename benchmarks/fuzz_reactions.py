"""Mutated reactions through an import, which runs every model.

python benchmarks/fuzz_reactions.py COUNT SEED

Each must come back as a row that is usable or has its cause, within ten seconds.
"""

import csv
import random
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline
from rxnscope.readers.rows import Row
from rxnscope.store.annotation import annotate

DATA = Path(__file__).parents[1] / "tests" / "data"
PIECES = [
    *"10*.>:[]()|~@/\\+-=#%H $,cnOS\t\n\0\u200b→é",
    *("", "21", "[H]", "[2H]", ":1]", "[Fe]", "->", "<-", "&1:0", "[H+]", "|f:0.1|", "|$Boc$|"),
    *("[C@@H]", "[Pt@SP1]", "%10", ":99999999999]", "[O-]", "[Na]", "NBS", ">>", "&gt;", "C1CC1"),
]


def mutated(seeds, chance):
    text = chance.choice(seeds)
    for _ in range(chance.choice([1, 1, 2, 3])):
        at, donor = chance.randrange(len(text) + 1), chance.choice(seeds)
        start = chance.randrange(len(donor) + 1)
        piece = chance.choice([*chance.choices(PIECES, k=4), donor[start : start + 8]])
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 2, 3]) :]
    return text


def outcomes(texts):
    start = time.process_time()
    try:
        table = annotate(Pipeline.shipped(), [(Row(1, text), []) for text in texts])
        lines = table.select(["status", "message", "mapped"]).to_pylist()
        assert len(lines) == len(texts), "a row is lost"
        assert all(e["message" if e["status"] == "rejected" else "mapped"] for e in lines)
        assert time.process_time() - start < 10, "too slow"
        return [line["status"] for line in lines]
    except Exception:
        if len(texts) == 1:
            return [f"{texts[0]!r}\n{traceback.format_exc(-3)}"]
        return outcomes(texts[: len(texts) // 2]) + outcomes(texts[len(texts) // 2 :])


def main():
    count, chance = int(sys.argv[1]), random.Random(int(sys.argv[2]))
    with (DATA / "reactions.csv").open(encoding="utf-8", newline="") as file:
        seeds = [row["input"] for row in csv.DictReader(file) if len(row["input"]) < 400]
    seeds += (DATA / "everyday.smi").read_text().split()
    texts = [mutated(seeds, chance) for _ in range(count)]
    found = Counter(each for chunk in in_chunks(outcomes, texts) for each in chunk)
    print({status: found.pop(status, 0) for status in ("ok", "repaired", "rejected")})
    print(f"{found.total()} failures", *found, sep="\n")
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
