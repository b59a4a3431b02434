"""Maps reactions in batches: keeps what was supplied, fills in the rest, and finds the product."""

import math
from collections.abc import Sequence

import numpy as np

from rxnscope.chem.changes import unsourced
from rxnscope.chem.crg import CENTRE
from rxnscope.chem.hydrolysis import dry
from rxnscope.chem.mapped import UNSURE, MappedReaction
from rxnscope.chem.oxygens import with_likeliest_oxygens
from rxnscope.chem.parsing import shorten
from rxnscope.chem.products import candidate_products
from rxnscope.chem.reaction import Reaction, Species
from rxnscope.errors import ReactionError
from rxnscope.mapping.batches import Problem
from rxnscope.mapping.model import IMPOSSIBLE, PairScorer
from rxnscope.mapping.search import FREE, NO_SOURCE, Scored, best_map, by_product_map
from rxnscope.mapping.supplied import supplied_map

# Two misplaced atoms cost four bonds, while a right but surprising map (a sigmatropic shift, say)
# costs no more than the obvious one.
FAR_MORE_CHANGES = 4
SURE = 0.9  # chosen on validation reactions


class Mapper:
    """The second network is asked only where the first is in doubt; their scores are averaged."""

    def __init__(self, *scorers: PairScorer) -> None:
        self.scorers = scorers

    def __call__(
        self, reactions: Sequence[Reaction], keep_map: bool = False
    ) -> list[MappedReaction | ReactionError]:
        """One result for each reaction: its map, or why it has none."""
        results: dict[int, MappedReaction | ReactionError] = {}
        jobs: dict[int, _Job] = {}
        for at, reaction in enumerate(reactions):
            try:
                jobs[at] = _Job(reaction, keep_map)
            except ReactionError as error:
                results[at] = error
        doubted = [job for job in jobs.values() if not job.whole]
        for scorer in self.scorers:
            asked = [(job, at) for job in doubted for at in range(len(job.reaction.outputs))]
            scores = scorer.score([job.problem(output) for job, output in asked])
            calibration = scorer.calibration.cpu().numpy()
            for (job, output), scored in zip(asked, scores, strict=True):
                job.consider(output, scored, calibration)
            doubted = [job for job in doubted if job.confidence < SURE]
        for job in doubted:
            job.set_aside_analogues()
        for at, job in jobs.items():
            try:
                results[at] = job.finish()
            except ReactionError as error:
                results[at] = error
        return [results[at] for at in range(len(reactions))]


class _Job:
    """One reaction on its way through. Each output is scored alone, so that listing a by-product
    cannot move the product's map."""

    def __init__(self, reaction: Reaction, keep_map: bool) -> None:
        self.reaction, self.keep_map = reaction, keep_map
        self.candidates = candidate_products(reaction)
        # A molecule listed twice is offered once; the search asks for more if it needs them.
        seen: set[str] = set()
        offered: list[Species] = []
        self.spares: list[Species] = []
        for species in reaction.inputs:
            repeat = species.molecule.key in seen and species.numbers is None
            (self.spares if repeat else offered).append(species)
            seen.add(species.molecule.key)
        self.offered = tuple(offered)
        self.scored: dict[int, Scored] = {}
        self.found: dict[int, tuple[np.ndarray, float]] = {}  # our own map, and its confidence
        self.repairs: list[str] = []
        self.pins: list[np.ndarray] | None = None
        if supplied := supplied_map(self.offered, reaction.outputs):
            if supplied.fault:
                done = "those atoms were mapped anew" if keep_map else "it was redone"
                self.repairs.append(f"In the supplied map, {supplied.fault}, so {done}.")
            if keep_map or not supplied.fault:
                self.pins = supplied.pins

        self.whole: MappedReaction | None = None
        if self.pins and all(FREE not in self.pins[at].tolist() for at in self.candidates):
            whole = self._assemble(self.pins)
            if keep_map or whole.graph.made_or_broken <= FAR_MORE_CHANGES:
                self.whole = whole

    @property
    def confidence(self) -> float:
        return min(confidence for _, confidence in self.found.values())

    def consider(self, output: int, scored: Scored, calibration: np.ndarray) -> None:
        if earlier := self.scored.get(output):
            scored = scored._replace(scores=(scored.scores + earlier.scores) / 2)
        self.scored[output], self.calibration = scored, calibration
        if output in self.candidates:
            self.found[output] = self._search(scored, None)

    def set_aside_analogues(self) -> None:
        """An internal standard or an impurity can be fewer bonds from the product than the true
        reactants are. A doubted map from one molecule yields to a surer one from the others."""
        for output, (source, to_beat) in self.found.items():
            scored = self.scored[output]
            donors = np.unique(scored.molecule[source[source >= 0] % len(scored.molecule)])
            others = np.append(~np.isin(scored.molecule, donors), True)
            if len(donors) == 1 and others.sum() > len(source):
                scores = np.where(others, scored.scores, IMPOSSIBLE)
                scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
                rival, confidence = self._search(scored._replace(scores=scores), None)
                if confidence > max(to_beat, UNSURE) and rival.min() >= 0:
                    self.found[output] = rival, confidence

    def _search(self, scored: Scored, pins: np.ndarray | None) -> tuple[np.ndarray, float]:
        source, evidence = best_map(scored, pins)
        return source, 1 / (1 + math.exp(min(-evidence @ self.calibration, 50)))

    def problem(self, output: int) -> Problem:
        return Problem([s.molecule for s in self.offered], self.reaction.outputs[output].molecule)

    def finish(self) -> MappedReaction:
        mapped = self.whole or self._assemble(self.pins)
        theirs = mapped.graph.made_or_broken if self.pins and not self.keep_map else 0
        if theirs > FAR_MORE_CHANGES:
            own = self._assemble(None)
            ours = own.graph.made_or_broken
            if theirs >= ours + FAR_MORE_CHANGES and _sourced(own) >= _sourced(mapped):
                mapped, self.pins = own, None
                self.repairs.append(
                    f"The supplied map makes or breaks {theirs} bonds where {ours} will do, "
                    "so it was redone. The keep-map option keeps it."
                )
        if not self.pins:
            mapped = mapped.with_tips_settled()
        if not self.keep_map:
            mapped = mapped.with_fewest_flips()
        if not self.pins and mapped.graph.flips:  # the networks do not see stereochemistry
            mapped = with_likeliest_oxygens(mapped)
        given, mapped = mapped, dry(mapped)
        if self.pins:  # the user's own map is shown as it is
            mapped.in_the_flask = None if given is mapped else given
        graph = mapped.graph
        if not np.count_nonzero(graph.flags & CENTRE):
            raise ReactionError(
                "Nothing changes: the product is among the reactants, apart from salt form or "
                "stereochemistry given on one side only."
            )
        remarks = [unsourced(graph)] if _sourced(mapped) < len(mapped.product) else []
        if len(self.candidates) > 1:
            remarks.append(f"Of several products, {shorten(mapped.product.smiles)} was used.")
        mapped.repairs, mapped.remarks = (*self.reaction.repairs, *self.repairs), tuple(remarks)
        return mapped

    def _assemble(self, pins: list[np.ndarray] | None) -> MappedReaction:
        options = []
        for at in self.candidates:
            if not pins:
                source, confidence = self.found[at]
            elif FREE not in pins[at].tolist():
                source, confidence = pins[at], 1.0
            else:
                source, confidence = self._search(self.scored[at], pins[at])
            if max(source.tolist()) >= 0:
                options.append((self._with_sources({at: source}, at, confidence), source))
        if not options:
            raise ReactionError("The product has no atom from the reactants.")
        mapped, source = max(options, key=_merit) if len(options) > 1 else options[0]
        if len(self.reaction.outputs) == 1:
            return mapped

        sources = {mapped.main: source}
        by_size = sorted(enumerate(self.reaction.outputs), key=lambda pair: -len(pair[1].molecule))
        for at, _ in by_size:
            if at in sources:
                continue
            taken = np.concatenate(list(sources.values()))
            own = np.where(np.isin(pins[at], taken), FREE, pins[at]) if pins else None
            if own is not None and (own.max() >= 0 or at not in self.scored):
                sources[at] = np.maximum(own, NO_SOURCE)
            else:
                sources[at] = by_product_map(self.scored[at], taken[taken >= 0])
            # A leftover or a second isomer would need an equivalent that nobody listed.
            if len(self._with_sources(sources, mapped.main, 0).inputs) > len(mapped.inputs):
                del sources[at]
        return self._with_sources(sources, mapped.main, mapped.confidence)

    def _with_sources(
        self, found: dict[int, np.ndarray], main: int, confidence: float
    ) -> MappedReaction:
        """Turns the search's further equivalents into further inputs."""
        inputs, spares = list(self.offered), list(self.spares)
        sizes = [len(species.molecule) for species in inputs]
        width = sum(sizes)
        if (last := max(max(source.tolist()) for source in found.values())) >= width:
            starts = np.cumsum([0, *sizes])
            moved = np.append(np.arange((last // width + 1) * width), NO_SOURCE)
            slots = np.concatenate(list(found.values()))
            equivalent, atom = np.divmod(slots[slots >= width], width)
            owner = np.searchsorted(starts, atom, "right") - 1
            end = width
            for copy, index in sorted(set(zip(equivalent.tolist(), owner.tolist(), strict=True))):
                species = inputs[index]
                listed = [s.molecule.key for s in spares]
                if species.molecule.key in listed:
                    inputs.append(spares.pop(listed.index(species.molecule.key)))
                else:
                    inputs.append(species._replace(group=-len(inputs)))
                first = copy * width + starts[index]
                moved[first : first + sizes[index]] = np.arange(end, end := end + sizes[index])
            found = {at: moved[source] for at, source in found.items()}
        sources = tuple(
            found[at] if at in found else np.full(len(species.molecule), NO_SOURCE)
            for at, species in enumerate(self.reaction.outputs)
        )
        return MappedReaction(self.reaction, (*inputs, *spares), sources, main, confidence)


def _sourced(mapped: MappedReaction) -> int:
    return len(source := mapped.sources[mapped.main].tolist()) - source.count(NO_SOURCE)


def _merit(option: tuple[MappedReaction, np.ndarray]) -> float:
    """The product is the output that the inputs explain best, not an internal standard."""
    mapped = option[0]
    return 2 * _sourced(mapped) - len(mapped.product) - mapped.graph.made_or_broken
