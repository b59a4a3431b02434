"""Writes SETS/clean.smi, the mapper's training set, from public maps and its teachers' answers.

python benchmarks/prepare_labels.py SETS

Every map first gets the oxygens that its mechanism gives. A teacher's map is kept if the other
teacher agrees, or if neither that teacher nor the present mapper needs fewer bond changes. A public
map is dropped if the present mapper, trusting bonds more than its network, needs clearly fewer.
"""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from shared import arguments

from rxnscope.chem import crg
from rxnscope.chem.agreement import signature
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.oxygens import with_likeliest_oxygens
from rxnscope.mapping.batches import Problem
from rxnscope.mapping.search import plainest_map
from rxnscope.parallel import in_chunks
from rxnscope.pipeline import Pipeline

TEACHERS = ("graphormer", "rxnmapper")


def mended(pipeline, texts):
    return [
        with_likeliest_oxygens(each.with_tips_settled())
        if isinstance(each, MappedReaction)
        else None
        for each in pipeline.keeping_maps().map(texts)
    ]


def changes(mapped):
    if not mapped:
        return np.inf
    graph = mapped.graph
    unsourced = np.count_nonzero(graph.flags & crg.IN_REACTANT == 0)
    return graph.made_or_broken + 0.3 * (graph.changes == crg.REORDERED).sum() + 0.25 * unsourced


def taught(pipeline, rows):
    texts, reagents, *answers = zip(*rows, strict=True)
    found = []
    for extra, ours, *pair in zip(
        reagents, *(mended(pipeline, each) for each in (texts, *answers)), strict=True
    ):
        best, other = sorted(pair, key=changes)
        if changes(best) > min(changes(ours) + 2.5, 11):
            found.append(("wasteful", None))
            continue
        said = signature(best.written())
        if other and said == signature(other.written()):
            reason = "the teachers agree"
        elif changes(best) < changes(other) and changes(best) <= changes(ours):
            reason = "fewest changes"
        else:
            found.append(("undecided", None))
            continue
        found.append((reason, ".".join(filter(None, (extra, best.written().partition(" ")[0])))))
    return found


def public(pipeline, texts):
    labels = [alone(each) for each in mended(pipeline, texts) if each]
    problems = [Problem([s.molecule for s in each.inputs], each.product) for each in labels]
    found = []
    for label, scored in zip(labels, pipeline.mapper.scorers[0].score(problems), strict=True):
        plain = plainest_map(scored)
        as_whole = (plain.source < 0).sum() <= (label.sources[0] < 0).sum()
        wasteful = as_whole and plain.changes < changes(label) - 0.55
        found.append(("public, wasteful", None) if wasteful else ("public", label.written()))
    return found


def alone(mapped):
    """Without the by-products, which one of the sets made up from its maps."""
    reaction = replace(mapped.reaction, outputs=(mapped.reaction.outputs[mapped.main],))
    return replace(mapped, reaction=reaction, sources=(mapped.sources[mapped.main],), main=0)


def main():
    sets, pipeline = arguments(__doc__, "sets").sets, Pipeline.shipped()
    table = pd.read_csv(sets / "lessons.csv", usecols=["reaction", "reagents"])
    for name in TEACHERS:
        table = table.merge(pd.read_csv(sets / f"{name}.tsv", sep="\t", names=["reaction", name]))
    jobs = {
        taught: table.fillna("").to_numpy().tolist(),
        public: (sets / "mapped.smi").read_text().splitlines(),
    }
    found = [
        each
        for job, rows in jobs.items()
        for chunk in in_chunks(partial(job, pipeline), rows, progress="Labels")
        for each in chunk
    ]
    (sets / "clean.smi").write_text("\n".join(text for _, text in found if text))
    print(Counter(reason for reason, _ in found))


if __name__ == "__main__":
    main()
