"""The yield models on the public plates.

python benchmarks/yields.py DRFP_DATA DATA PEERS [PART ...]

The parts are splits, paper, campaigns, planning and time; the default is all of them.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from prepare_plates import buchwald_hartwig, suzuki_miyaura
from shared import ask_peer
from sklearn.metrics import r2_score

import rxnscope
from rxnscope.readers.table import Table
from rxnscope.yields import model as models
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.finetuning import fine_tuned
from rxnscope.yields.planning import Plan, suggest

SEEDS, PEER_SEEDS, BATCH = 30, 5, 8


def table_of(frame):
    return Table(list(frame), frame.astype(str).to_numpy().tolist())


def campaign_of(frame):
    return read_campaign([table_of(frame)], rxnscope.Reading(scale="percent"))


def tested(frame, trained):
    """The default model sees the first rows alone."""
    fitted, test = models.fit(campaign_of(frame[:trained]), validate=False), frame[trained:]
    found = fitted.predict(table_of(test.iloc[:, :-1]))
    return r2_score(test.iloc[:, -1], [each.prediction for each in found])


def say(name, scores):
    print(f"{name}: {np.mean(scores):.3f} ± {np.std(scores):.3f} {np.round(scores, 3)}", flush=True)


def splits(args):
    shuffles = [buchwald_hartwig(args.drfp, f"FullCV_{at:02}") for at in range(1, 11)]
    sizes = enumerate((3057, 3055, 3058, 3055), 1)
    say(
        "unseen additives", [tested(buchwald_hartwig(args.drfp, f"Test{at}"), n) for at, n in sizes]
    )
    say("Buchwald-Hartwig from 5%", [tested(frame, 197) for frame in shuffles])
    say("Buchwald-Hartwig 70/30", [tested(frame, 2767) for frame in shuffles])
    whole, paths = (
        suzuki_miyaura(args.drfp),
        sorted(args.drfp.glob("Suzuki-Miyaura/random_splits/*.tsv")),
    )
    orders = [pd.read_csv(path, sep="\t", index_col=0).index for path in paths]
    say("Suzuki-Miyaura 70/30", [tested(whole.loc[order], 4032) for order in orders])


def paper(args):
    frame = buchwald_hartwig(args.drfp)
    campaign = campaign_of(frame)
    space, y = models.space_of(campaign, "rxnclf"), campaign.y / 100
    wells = space.wells(campaign.codes)
    cuts = [int(share * len(y)) for share in (0.8, 0.85)]
    parts = [np.split(np.random.default_rng(seed).permutation(len(y)), cuts) for seed in range(5)]
    for name, pretrained in (("RxnCLF", True), ("GIN from scratch", False)):
        scores = []
        for seed, (train, stop, test) in enumerate(parts):
            model = fine_tuned(wells, y, train, stop, space.known, pretrained, seed)
            scores.append(r2_score(y[test], model.predict(wells, test)))
        say(name, scores)
    texts = frame["aryl halide"] + "." + frame.amine + ">>" + frame["product"]
    job = {
        "reactions": [each.mapped for each in rxnscope.map_reactions(texts)],
        "reagents": pd.get_dummies(frame[["ligand", "base", "additive"]], dtype=float)
        .to_numpy()
        .tolist(),
        "y": y.tolist(),
        "splits": [[part.tolist() for part in each] for each in parts],
    }
    given = ask_peer(args.peers, "chemprop_yields", [job])
    say(
        "Chemprop",
        [r2_score(y[test], each) for (_, _, test), each in zip(parts, given, strict=True)],
    )


def campaigns(args):
    lines = []
    for path in sorted(args.data.glob("hte/*.csv")):
        found = rxnscope.evaluate_yields(path)
        print(path.name, *found.notes, found.verdict, sep="\n  ", flush=True)
        lines += [{"file": path.stem} | vars(each) for each in found.validations]
    table = pd.DataFrame(lines)
    print(table.to_string())
    print(table.groupby(table.split.str.partition(":")[0]).coverage.agg(["mean", "min", "max"]))


def planning(args):
    factorials = {
        "direct arylation": pd.read_csv(args.data / "hte/direct_arylation.csv").iloc[:, 1:],
        "Buchwald-Hartwig": buchwald_hartwig(args.drfp).drop(columns=["amine", "product"]),
        "Suzuki-Miyaura": suzuki_miyaura(args.drfp).iloc[:, [1, 3, 5, 6, 7, 9]],
    }
    for name, frame in factorials.items():
        y = frame.iloc[:, -1].to_numpy()
        top = y >= np.quantile(y, 0.99)
        orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(2000)]
        chance = np.mean([BATCH * (top[order].argmax() // BATCH + 1) for order in orders])
        firsts = [order[:BATCH].tolist() for order in orders[:SEEDS]]
        ours = [wells_to_the_top(frame, top, first) for first in firsts]
        print(
            f"{name}: random {chance:.0f}, ours {np.mean(ours):.1f}",
            flush=True,
        )
        job = {"wells": frame.to_dict("list"), "top": top.tolist(), "firsts": firsts[:PEER_SEEDS]}
        theirs = ask_peer(args.peers, "baybe", [job]) if name == "direct arylation" else None
        if theirs:
            print(
                f"  first {PEER_SEEDS} seeds: BayBE {theirs}, ours {ours[:PEER_SEEDS]}", flush=True
            )


def wells_to_the_top(frame, top, first):
    options, done = table_of(frame.iloc[:, :-1]), list(first)
    row_of = {tuple(row): at for at, row in enumerate(options.rows)}
    while not top[done].any():
        fitted = models.fit(campaign_of(frame.iloc[done]), "process", validate=False)
        plan = Plan(BATCH, vary=[f.name for f in fitted.campaign.factors], controls=0, overall=True)
        plate = suggest(fitted, plan, options)
        done += [row_of[row] for row in zip(*map(plate.column, options.columns), strict=True)]
    return len(done)


def timing(args):
    frame = buchwald_hartwig(args.drfp)
    models.fit(campaign_of(frame[:24]))  # loads the libraries
    for count in (384, len(frame)):
        start = time.perf_counter()
        models.fit(campaign_of(frame[:count]))
        print(f"Fit and validate {count:,} wells: {time.perf_counter() - start:.1f} s", flush=True)


def main():
    parts = {
        "splits": splits,
        "paper": paper,
        "campaigns": campaigns,
        "planning": planning,
        "time": timing,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("drfp", "data", "peers"):
        parser.add_argument(name, type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    args = parser.parse_args()
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
