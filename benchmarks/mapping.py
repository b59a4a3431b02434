"""Atom-mapping accuracy, beside the peers' answers that come with the test sets.

python benchmarks/mapping.py DATA
"""

import pandas as pd
from shared import arguments

import rxnscope
from rxnscope.chem.agreement import signature

PEERS = {"rxn_mapper": "RXNMapper", "graphormer": "GraphormerMapper", "local_mapper": "LocalMapper"}


def right(answers, references):
    """A reaction that a mapper refuses counts as wrong."""
    pairs = zip(answers, references, strict=True)
    return pd.Series([isinstance(a, str) and r is not None and signature(a) == r for a, r in pairs])


def main():
    args, rows = arguments(__doc__, "data"), {}
    for name in ("golden", "uspto_3k", "ecoli"):
        table = pd.read_csv(args.data / f"mapping/test/{name}.csv.gz")
        references = [signature(text) for text in table.ground_truth]
        ours = pd.DataFrame(rxnscope.map_reactions(table.reactions))
        correct, confidence = right(ours.mapped, references), ours.confidence.fillna(0)
        surest = confidence.sort_values(ascending=False, kind="stable").index[
            : int(0.7 * len(ours))
        ]
        rows[name] = {
            "rxnscope": correct.mean(),
            "rxnscope, surest 70%": correct[surest].mean(),
            "rxnscope, mean confidence": confidence.mean(),
            **{peer: right(table[column], references).mean() for column, peer in PEERS.items()},
        }
    print(pd.DataFrame(rows).round(3).to_string())


if __name__ == "__main__":
    main()
