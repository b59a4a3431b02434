"""The next plate: a batch that balances promise and doubt, and that someone can run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rxnscope.errors import InputError
from rxnscope.readers.roles import called
from rxnscope.readers.rows import products_in
from rxnscope.readers.table import Table, words
from rxnscope.readers.values import is_drawn, quantity_kind
from rxnscope.yields.campaign import Campaign
from rxnscope.yields.combinations import combinations
from rxnscope.yields.factors import NUMBER, SUBSTRATE, Factor
from rxnscope.yields.levels import levels_in
from rxnscope.yields.limits import MAX_WELLS, check_wells
from rxnscope.yields.model import YieldModel
from rxnscope.yields.plates import well_names
from rxnscope.yields.selection import controls, diverse, improvement

_SHORT_LIST = 1500
_OF_THE_BLOCK = re.compile(r"\b(atmosphere|pressure|stirring|rpm|light)\b")


@dataclass(frozen=True)
class Plan:
    """Columns are named as in the campaign's file. An added reagent is NAME, or NAME=SMILES."""

    wells: int = 24
    fix: Mapping[str, str] = field(default_factory=dict)  # one value for the whole plate
    vary: Sequence[str] = ()  # temperature and time are the same across a plate unless named here
    exclude: Sequence[tuple[str, str]] = ()
    add: Sequence[tuple[str, str]] = ()
    controls: int | None = None  # repeats of measured wells; by default 2 from 12 wells up
    overall: bool = False  # seek the highest result of all, not a better one for each product


def targets(campaign: Campaign) -> np.ndarray:
    """A number for each well's product or, with no product column, for its substrates."""
    products = products_in(campaign.table, campaign.roles)
    if not products:
        return campaign.substrates
    return np.unique(np.array(products, object), return_inverse=True)[1]


def suggest(
    model: YieldModel, plan: Plan, candidates: Table | None = None, pending: Table | None = None
) -> Table:
    campaign, names = model.campaign, well_names(plan.wells)
    factors, waiting = list(campaign.factors), np.delete(campaign.codes, campaign.measured, 0)
    notes: list[str] = []
    if pending:
        check_wells(len(pending.rows), MAX_WELLS, "A list of pending wells")
        factors, more = model.coded(pending, factors)
        waiting = np.vstack([waiting, more])
    fixed = dict(level_of(factors, column, value, True) for column, value in plan.fix.items())
    added = [level_of(factors, column, value, True) for column, value in plan.add]
    barred = [level_of(factors, column, value, False) for column, value in plan.exclude]
    if candidates:
        check_wells(len(candidates.rows), MAX_WELLS, "A list of candidates")
        factors, options = model.coded(candidates, factors)
        options = np.delete(options, list(candidates.faults), 0)  # their cells may be shifted
        if candidates.faults:
            notes.append(f"{len(candidates.faults):,} of the candidates could not be read.")
    else:
        options = combinations(campaign, fixed, added, barred, notes)

    def permitted(codes: np.ndarray) -> np.ndarray:
        allowed = np.ones(len(codes), bool)
        for at, level in fixed.items():
            allowed &= codes[:, at] == level
        for at, level in barred:
            allowed &= codes[:, at] != level
        return allowed

    done = set(map(tuple, np.vstack([campaign.codes, waiting])[:, campaign.designed].tolist()))
    options = np.unique(options[permitted(options)], axis=0)
    options = options[
        [row not in done for row in map(tuple, options[:, campaign.designed].tolist())]
    ]
    if not len(options):
        raise InputError(
            "Every combination has been run, is pending or is excluded. Add a reagent or a value."
        )

    space = model.space(factors)
    posterior = model.learners.process.posterior(space.levels)
    like = _wells_with_substrates(campaign, options)
    goal = np.zeros(len(campaign.codes), int) if plan.overall else targets(campaign)
    best = np.zeros(goal.max() + 2)  # the last is for substrates that were never run
    np.fmax.at(best, goal, model.scale.down(campaign.y))
    aim = np.where(like >= 0, goal[like], 0 if plan.overall else -1)
    mean, deviation = posterior(options)
    promise = improvement(mean, deviation, best[aim])

    free = {_factor(factors, column) for column in plan.vary}
    shared = [at for at in campaign.designed if at not in free and of_the_block(factors[at])]
    blocks, block = np.unique(options[:, shared], axis=0, return_inverse=True)
    worth = [np.sort(promise[block == at])[-plan.wells :].sum() for at in range(len(blocks))]
    fixed |= dict(zip(shared, blocks[np.argmax(worth)].tolist(), strict=True))
    short = np.flatnonzero(permitted(options))
    short = short[np.argsort(-promise[short], kind="stable")[: max(_SHORT_LIST, plan.wells)]]

    count = min(2 * (plan.wells >= 12) if plan.controls is None else plan.controls, plan.wells - 1)
    repeats = controls(campaign, permitted(campaign.codes), count)
    scores = mean[short], deviation[short], aim[short], best
    picked = short[
        diverse(posterior, options[short], waiting[-300:], *scores, plan.wells - len(repeats))
    ]
    codes = np.vstack([options[picked], campaign.codes[repeats]])
    reasons = ["promising" if mean[at] >= 0.75 * best[aim[at]] else "uncertain" for at in picked]
    reasons += [f"control: gave {campaign.y[well]:.3g}" for well in repeats]
    plate = _as_table(
        model, factors, codes, np.concatenate([like[picked], repeats]), names, reasons
    )
    plate.notes += notes
    if len(codes) < plan.wells:
        plate.notes.append(f"Only {len(picked):,} untried combinations fit on one plate.")
    if len(repeats) < count:
        plate.notes.append("No measured well fits this plate's settings, to serve as a control.")
    if shared:
        settings = ", ".join(f"{factors[at].name} {factors[at].labels[fixed[at]]}" for at in shared)
        plate.notes.append(f"The whole plate has {settings}.")
    return plate


def of_the_block(factor: Factor) -> bool:
    timed = factor.kind == NUMBER and quantity_kind(factor.name) != "other"
    return timed or bool(_OF_THE_BLOCK.search(words(factor.name)))


def _factor(factors: Sequence[Factor], column: str) -> int:
    for at, factor in enumerate(factors):
        spellings = {words(name) for name in factor.columns}
        if words(column) in spellings | {name.removesuffix(" name") for name in spellings}:
            return at
    varied = ", ".join(factor.name for factor in factors)
    raise InputError(f'"{column}" is no factor that varies in this campaign. Those are: {varied}.')


def level_of(factors: list[Factor], column: str, value: str, may_be_new: bool) -> tuple[int, int]:
    """The places of a factor and of its level. A new level is added to `factors`."""
    at = _factor(factors, column)
    factor = factors[at]
    if value in factor.labels:
        return at, factor.labels.index(value)
    name, _, smiles = value.partition("=")
    if factor.kind == NUMBER or is_drawn(value) or not is_drawn(smiles):
        name, smiles = value, ""
    (level,) = levels_in(Table([factor.columns[0]], [[smiles or name]]), factor)
    if factor.kind == NUMBER and level.value is None:
        raise InputError(f'"{value}" is no number, as "{factor.name}" needs.')
    if smiles:  # a single column keeps the structure, which a name alone would lose
        level = level._replace(name=name, cells=(name, smiles)[-len(factor.columns) :])
    elif len(factor.columns) > 1:
        level = level._replace(cells=(name, level.smiles))
    grown, (code,) = factor.coded([level])
    if code == len(factor.levels) and not may_be_new:
        raise InputError(
            f'"{factor.name}" has no level "{value}". It has: {", ".join(factor.labels[:50])}.'
        )
    factors[at] = grown
    return at, int(code)


def _wells_with_substrates(campaign: Campaign, codes: np.ndarray) -> np.ndarray:
    """For each row, a well that has the same substrates, or -1."""
    columns = campaign.of_kind(SUBSTRATE)
    first = {
        row: at
        for at, row in reversed(list(enumerate(map(tuple, campaign.codes[:, columns].tolist()))))
    }
    return np.array([first.get(tuple(row), -1) for row in codes[:, columns].tolist()])


def _as_table(
    model: YieldModel,
    factors: Sequence[Factor],
    codes: np.ndarray,
    like: np.ndarray,
    names: Sequence[str],
    reasons: Sequence[str],
) -> Table:
    """Under the campaign's own headers, so that it imports again once the results are in."""
    campaign = model.campaign
    cells = {"well": list(names[: len(codes)])}
    for column in [*called(campaign.roles, "reaction"), *called(campaign.roles, "product")]:
        given = campaign.table.column(column)
        cells[column] = [given[well] if well >= 0 else "" for well in like]
    chosen = [*zip(factors, codes.T, strict=True), *((f, [0] * len(codes)) for f in campaign.fixed)]
    for factor, levels in chosen:
        for place, column in enumerate(factor.columns):
            cells[column] = [factor.levels[code].cells[place] for code in levels]
    order = ["well", *(name for name in campaign.table.columns if name in cells and name != "well")]
    cells = {name: cells[name] for name in order} | {campaign.responses.column: [""] * len(codes)}
    found = model.predictions(model.space(factors), codes)
    for name in ("prediction", "lower", "upper", "unseen"):
        cells[name] = [str(getattr(each, name)) for each in found]
    cells["why"] = list(reasons)
    return Table(list(cells), [list(row) for row in zip(*cells.values(), strict=True)])
