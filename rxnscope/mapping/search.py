"""From pair scores to one consistent map.

A greedy pass takes the most confident pair first and grows outwards from it, which is what lays
symmetric groups down in one piece. It is run again from each plausible rival pair, and the map
with the lowest energy wins: the network's surprise, plus a cost for each bond change and for
each further equivalent of a reactant.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

FREE, NO_SOURCE = -2, -1
EQUIVALENTS = 6  # of one reactant, at most
_EQUIVALENT_COST = 2.0
_GROWTH = 1.5  # the pull of a mapped neighbour in the greedy pass
_RIVALS = 8
_REPEATS = 7  # more twins than any protecting group has
# The network's weight against a bond change: as a rule, and where some atoms are spoken for, which
# it never saw. Chosen on validation reactions.
_TRUST, _BLIND = 0.5, 0.25
_PLAUSIBLE = -4.5
_BARRED = -1e3
# Symmetric atoms score alike only up to rounding, which must not decide between them.
_TIE = 2e-3
_NOTHING = np.empty(0, np.int64)


class Scored(NamedTuple):
    """One problem with P product atoms and R input atoms, without padding."""

    scores: np.ndarray  # [P, R + 1] log-probabilities
    product_orders: np.ndarray  # [P, P]
    input_orders: np.ndarray  # [R, R]
    molecule: np.ndarray  # [R]
    symmetry: np.ndarray  # [R]: equal for atoms that look alike as far as the network sees
    product_symmetry: np.ndarray  # [P]


class Found(NamedTuple):
    source: np.ndarray  # [P]: equivalent * R + input atom, or NO_SOURCE
    evidence: np.ndarray  # 1, surprise at the centre, lead over the next map, root of the changes

    @property
    def changes(self) -> float:
        return self.evidence[3] ** 2


def best_map(scored: Scored, pins: np.ndarray | None = None) -> Found:
    """`pins` fixes product atoms, and is FREE elsewhere."""
    trust = _BLIND if pins is not None and pins.max() >= 0 else _TRUST
    pins = np.full(len(scored.scores), FREE) if pins is None else pins
    found = Found(*_search(*scored, pins, _NOTHING, trust))
    if found.source.max() < 0:  # the sides are unrelated, unless most bonds can be kept
        scores = scored.scores.copy()
        scores[:, -1] = -16
        forced = plainest_map(scored._replace(scores=scores), pins)
        return forced if forced.changes + 2 * (forced.source < 0).sum() < len(pins) else found
    if found.changes < 3:
        return found
    # The network is out of its depth on a long repeating chain, and wherever it needs many
    # changes. There the bonds alone get a say.
    repeating = np.unique(scored.product_symmetry, return_counts=True)[1].max() >= _REPEATS
    to_beat = found.changes - (1 if repeating else max(found.changes / 2, 3.5))
    if to_beat < 1.5:
        return found
    plainer = plainest_map(scored, pins)
    return plainer if plainer.changes <= to_beat else found


def plainest_map(scored: Scored, pins: np.ndarray | None = None) -> Found:
    """The map of fewest bond changes, with the network only a guide."""
    pins = np.full(len(scored.scores), FREE) if pins is None else pins
    return Found(*_search(*scored, pins, _NOTHING, _BLIND / 4))


def by_product_map(scored: Scored, taken: np.ndarray) -> np.ndarray:
    """A map onto the atoms not yet `taken`, by preference those that a reactant has lost."""
    first = taken[taken < len(scored.molecule)]
    orders = scored.input_orders.copy()
    orders[first] = orders[:, first] = 0
    reacted = np.zeros(scored.molecule[-1] + 1, np.float32)
    reacted[scored.molecule[first]] = 1
    scores = np.where(scored.scores > _BARRED, scored.scores.clip(-8, -2), scored.scores)
    scores[:, :-1] += 2 * reacted[scored.molecule]
    scores[:, -1] = -16
    loose = scored._replace(scores=scores, input_orders=orders)
    return _search(*loose, np.full(len(scores), FREE), taken, _BLIND)[0]


@njit(cache=True)
def _search(
    raw: np.ndarray,
    p_orders: np.ndarray,
    r_orders: np.ndarray,
    molecule: np.ndarray,
    symmetry: np.ndarray,
    product_symmetry: np.ndarray,
    pins: np.ndarray,
    taken: np.ndarray,
    trust: float,
) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = len(raw), len(molecule)
    scores = np.empty((rows, columns + 1), np.float64)
    first_twin = np.empty(columns + 1, np.int64)
    for column in range(columns + 1):
        twins, first_twin[column] = 1, column
        for other in range(columns - 1 if column < columns else -1, -1, -1):
            if other != column and symmetry[other] == symmetry[column]:
                twins += 1
                first_twin[column] = min(other, first_twin[column])
        shared = np.log(twins)  # twins split one probability between them
        for row in range(rows):
            value = np.float64(raw[row, column])
            merged = trust * min(max(value + shared, -16.0), 0.0)
            scores[row, column] = merged if value > _BARRED else -1e9
    doubt = np.empty(rows, np.float64)
    for row in range(rows):
        twins = 0
        for other in range(rows):
            twins += product_symmetry[other] == product_symmetry[row]
        doubt[row] = np.log(twins)
    p_near, r_near = _neighbours(p_orders), _neighbours(r_orders)

    best, best_energy, runner_up = pins, 1e9, 1e9
    best_surprise = best_changes = 0.0
    tried = np.zeros((rows, columns + 1), np.int16)
    seed_row = seed_column = np.int64(-1)
    for _ in range(_RIVALS + 1):
        for equivalents in (EQUIVALENTS, 1):
            source = _greedy(
                scores,
                doubt,
                p_near,
                r_near,
                molecule,
                pins,
                taken,
                seed_row,
                seed_column,
                equivalents,
            )
            energy, surprise, changes, extra = _energy(scores, p_near, r_near, molecule, source)
            energy += changes + _EQUIVALENT_COST * extra
            if energy < best_energy - 10 * _TIE:
                runner_up, best_energy = best_energy, energy
                best, best_surprise, best_changes = source, surprise, changes
            elif energy > best_energy + 10 * _TIE:
                runner_up = min(runner_up, energy)
            for row in range(rows):
                tried[row, first_twin[source[row] % columns if source[row] >= 0 else columns]] = 1
            if not extra:
                break
        # A map with many changes is suspect, so less likely rivals get their turn too.
        top = trust * (_PLAUSIBLE - min(max(best_changes - 4, 0.0), 6.0))
        seed_row = np.int64(-1)
        for row in range(rows):
            for column in range(columns + 1 if pins[row] == FREE else 0):
                if scores[row, column] > top + _TIE and not tried[row, first_twin[column]]:
                    top, seed_row, seed_column = scores[row, column], row, column
        if seed_row < 0:
            break
        tried[seed_row, first_twin[seed_column]] = 1
    evidence = np.empty(4, np.float64)
    evidence[0], evidence[1] = 1.0, np.log(best_surprise / trust + 0.01)
    evidence[2], evidence[3] = np.log(1 + min(runner_up - best_energy, 12.0)), best_changes**0.5
    return best, evidence


@njit(cache=True)
def _neighbours(orders: np.ndarray) -> np.ndarray:
    """Row i holds the count of atom i's bonds, then each as (neighbour, order)."""
    most = 0
    for atom in range(len(orders)):
        count = 0
        for other in range(len(orders)):
            count += orders[atom, other] > 0
        most = max(most, count)
    near = np.zeros((len(orders), 1 + 2 * most), np.int32)
    for atom in range(len(orders)):
        for other in range(len(orders)):
            if orders[atom, other]:
                at = 1 + 2 * near[atom, 0]
                near[atom, at], near[atom, at + 1] = other, orders[atom, other]
                near[atom, 0] += 1
    return near


@njit(cache=True)
def _greedy(
    scores: np.ndarray,
    doubt: np.ndarray,
    p_near: np.ndarray,
    r_near: np.ndarray,
    molecule: np.ndarray,
    pins: np.ndarray,
    taken: np.ndarray,
    seed_row: int,
    seed_column: int,
    equivalents: int,
) -> np.ndarray:
    rows, columns = len(scores), len(molecule)
    width = columns * equivalents
    pull = np.zeros((rows, width + 1), np.float64)  # the last is towards "no source"
    push = np.zeros(rows, np.float64)  # against every choice: a mapped neighbour is waiting
    cost = np.empty(width, np.float64)
    opened = np.zeros((equivalents, molecule[columns - 1] + 1), np.int16)
    for slot in range(width):
        cost[slot] = _EQUIVALENT_COST if slot >= columns else 0.0
    reach = min(2 * columns, width)  # one equivalent beyond those in use
    for slot in taken:
        if slot < width:
            cost[slot] = 1e9
    source = np.empty(rows, np.int64)
    choice, merit = np.empty(rows, np.int64), np.empty(rows, np.float64)
    for row in range(rows):
        source[row] = choice[row] = FREE

    for step in range(2 * rows + 1):
        if step < rows:
            row, slot = step, pins[step]
            if slot == FREE:
                continue
        elif step == rows:
            row, slot = seed_row, seed_column if seed_column < columns else NO_SOURCE
            if row < 0 or (slot >= 0 and cost[slot] > 1e8):
                continue
        else:
            row, top = -1, -1e18
            for other in range(rows):
                if source[other] != FREE:
                    continue
                if choice[other] == FREE:
                    choice[other] = NO_SOURCE
                    merit[other] = scores[other, columns] + pull[other, width]
                    for start in range(0, reach, columns):
                        for column in range(columns):
                            slot = start + column
                            value = scores[other, column] + pull[other, slot] - cost[slot]
                            if value > merit[other] + _TIE:
                                choice[other], merit[other] = slot, value
                # A start among twins waits: a chain laid from its middle misses its ends.
                wait = push[other] if push[other] else doubt[other]
                if merit[other] - wait > top + _TIE:
                    row, top = other, merit[other] - wait
            if row < 0:
                break
            slot = choice[row]

        source[row] = slot
        column = slot % columns
        start = slot - column
        anew = slot >= columns and not opened[start // columns, molecule[column]]
        if anew:
            opened[start // columns, molecule[column]] = 1
            reach = max(reach, min(start + 2 * columns, width))
            for other in range(columns):
                if molecule[other] == molecule[column]:
                    cost[start + other] -= _EQUIVALENT_COST
        for at in range(1, 2 * p_near[row, 0], 2):
            beside = p_near[row, at]
            push[beside] += _GROWTH
            choice[beside] = FREE
            if slot < 0:
                pull[beside, width] += 1.5 * _GROWTH
            for to in range(1, 2 * r_near[column, 0] if slot >= 0 else 0, 2):
                same_order = p_near[row, at + 1] == r_near[column, to + 1]
                pull[beside, start + r_near[column, to]] += _GROWTH * (2.6 + 0.4 * same_order)
        if slot >= 0:
            cost[slot] = 1e9
            for to in range(1, 2 * r_near[column, 0], 2):
                cost[start + r_near[column, to]] += _GROWTH
            for other in range(rows):
                if anew or (choice[other] >= 0 and _beside(r_near, column, choice[other] - start)):
                    choice[other] = FREE
    return source


@njit(cache=True)
def _beside(near: np.ndarray, atom: int, other: int) -> int:
    """The order of the bond between two atoms; -1 if they are one atom, 0 if not bonded."""
    for at in range(1, 2 * near[atom, 0], 2):
        if near[atom, at] == other:
            return np.int64(near[atom, at + 1])
    return -1 if atom == other else 0


@njit(cache=True)
def _energy(
    scores: np.ndarray,
    p_near: np.ndarray,
    r_near: np.ndarray,
    molecule: np.ndarray,
    source: np.ndarray,
) -> tuple[float, float, float, int]:
    """Surprise in all, surprise at the changed atoms, bond changes, and further equivalents."""
    columns = len(molecule)
    used = np.zeros(EQUIVALENTS * columns, np.int64)
    opened = np.zeros((EQUIVALENTS, molecule[columns - 1] + 1), np.int16)
    for slot in source:
        if slot >= 0:
            used[slot] = 1
    total = at_centre = changes = 0.0
    extra = 0
    for row in range(len(source)):
        slot = source[row]
        column = slot % columns if slot >= 0 else columns
        total -= scores[row, column]
        if slot < 0:
            at_centre -= scores[row, column]
            changes += 0.25
            continue
        start, own = slot - column, 0.0
        extra += start > 0 and not opened[start // columns, molecule[column]]
        opened[start // columns, molecule[column]] = 1
        # A bond between two mapped atoms is met from both ends, so each pays half.
        for to in range(1, 2 * r_near[column, 0], 2):
            own += 0.5 if used[start + r_near[column, to]] else 1.0
        for at in range(1, 2 * p_near[row, 0], 2):
            other = source[p_near[row, at]]
            before = _beside(r_near, column, other - start) if other >= 0 else 0
            if before:
                own -= 0.5 if before == p_near[row, at + 1] else 0.35
            else:
                own += 0.5 if other >= 0 else 1.0
        changes += own
        if own:
            at_centre -= scores[row, column]
    return total, at_centre, changes, extra
