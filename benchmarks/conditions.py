"""Back-test: is a library reaction's own recipe, solvents aside, among the top five?

python benchmarks/conditions.py CACHE [tuning]

A query is its substrates and product alone; reagents that give atoms are hidden too. Every
precedent whose product has a Tanimoto above 0.7 to the query's is withheld. With "tuning", the
queries are 1,500 others, for trying changes on. CACHE keeps the baseline's fingerprints.
"""

import sys
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from scipy import sparse
from shared import arguments, differences, mapped_in_chunks

from rxnscope.atlas.filters import EVERYTHING
from rxnscope.atlas.library import open_library
from rxnscope.chem import reagents
from rxnscope.chem.joining import GIVES_ATOMS, SEPARATOR, joined, names_in
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import read_molecule
from rxnscope.chem.similarity import tanimoto
from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline
from rxnscope.precedent.evidence import precedents
from rxnscope.precedent.folding import folds
from rxnscope.precedent.recipes import recipes, splitter

NEIGHBOURS = (20, 50, 100)


def substrates(record):
    hidden = {n[1:] for n in record.named.split(SEPARATOR) if n.startswith(GIVES_ATOMS)}
    ions = joined([*record.reactants.split("."), *filter(None, record.reagents.split("."))])
    gone = set().union(*(pieces for name, pieces in ions if name in hidden))
    parts = record.reactants.split(".")
    kept = [p for p in parts if not set().union(*(pieces for _, pieces in joined([p]))) <= gone]
    return f"{'.'.join(kept or parts)}>>{record.product}"


def queries(library, pipeline, tuning):
    order = np.random.default_rng(0).permutation(len(library))
    records = library.records(order[-4000:] if tuning else order[:8000])
    mapped = mapped_in_chunks(pipeline, [substrates(record) for record in records])
    found = [
        (record, each, truth)
        for record, each in zip(records, mapped, strict=True)
        if isinstance(each, MappedReaction) and (truth := splitter(each)(record.named)[0])
    ]
    return found[: 1500 if tuning else 5000]


def far_from(mapped, records):
    likeness = tanimoto(mapped.product, [read_molecule(record.product) for record in records])
    return [each <= 0.7 for each in likeness]


def top_five(support):
    """A baseline's answer, with the same mending of recipes that ours gets."""
    fold, pooled = folds(support), Counter()
    for parts, weight in support.items():
        pooled[fold[parts].parts] += weight * bool(parts)
    best = {parts for parts, _ in pooled.most_common(5)}
    return best, {parts for parts in support if fold[parts].parts in best}


def main():
    tuning = sys.argv[-1] == "tuning" and sys.argv.pop()
    cache, pipeline = arguments(__doc__, "cache").cache / "differences.npz", Pipeline.shipped()
    library = open_library(pipeline.folder)
    if not cache.exists():
        sides = (library.table[name].to_pylist() for name in ("reactants", "product"))
        texts = [">>".join(each) for each in zip(*sides, strict=True)]
        sparse.save_npz(cache, sparse.vstack(list(in_chunks(differences, texts))), False)
    prints = sparse.load_npz(cache).T.tocsr()
    named, by_class = library.table["named"].to_pylist(), defaultdict(Counter)
    for code, text in zip(library.table["class"].to_pylist(), named, strict=True):
        own = (
            n for n in text.split(SEPARATOR) if reagents.role_of(n.lstrip(GIVES_ATOMS)) != "solvent"
        )
        by_class[code][SEPARATOR.join(own)] += 1
    commonest = {code: counts.most_common(400) for code, counts in by_class.items()}

    asked, lines = queries(library, pipeline, tuning), []
    vectors = pipeline.embed([mapped for _, mapped, _ in asked])
    for (record, mapped, truth), vector in zip(asked, vectors, strict=True):
        found, split = precedents([library], mapped, vector, EVERYTHING), splitter(mapped)
        far = far_from(mapped, [each.record for each in found])
        best = recipes(mapped, [each for each, ok in zip(found, far, strict=True) if ok])[:5]
        answers = {
            "ours": ({frozenset(r.parts) for r in best}, {s for r in best for s in r.spellings})
        }
        support = Counter()
        for text, count in commonest[record.code]:
            support[split(text)[0]] += count
        answers["commonest of its class"] = top_five(support)

        scores = (differences([substrates(record)]) @ prints).toarray()[0]
        near = np.argpartition(-scores, 160)[:160]
        others = library.records(near[np.argsort(-scores[near])])
        others = [each for each, ok in zip(others, far_from(mapped, others), strict=True) if ok]
        for k in NEIGHBOURS:
            support = Counter()
            for other in others[:k]:
                support[split(other.named)[0]] += float(scores[other.id]) ** 4
            answers[f"difference fingerprint, {k} nearest"] = top_five(support)
        lines += [
            (name, truth in exact, truth in exact | mended)
            for name, (exact, mended) in answers.items()
        ]
    table = pd.DataFrame(lines, columns=["method", "as recorded", "or folded into one"])
    print(f"{len(asked):,} queries\n{table.groupby('method').mean().round(3).to_string()}")

    mentions = Counter(name for text in named for name in names_in(text))
    known = sum(count for name, count in mentions.items() if name in reagents.by_own_name())
    print(f"Mentions with a name and a role: {known / mentions.total():.3f}")


if __name__ == "__main__":
    main()
