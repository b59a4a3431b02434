"""How to run it: recipes with their evidence, the lab's own record, and the other groups."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import median

import streamlit as st

from rxnscope.app import url, widgets
from rxnscope.app.query import Query
from rxnscope.atlas.filters import Filter
from rxnscope.atlas.shelf import LIBRARY, Shelf
from rxnscope.chem.drawing import CHANGED, tinted_reaction_svg
from rxnscope.chem.reagents import role_of
from rxnscope.outcomes import verdict
from rxnscope.pictures import markup
from rxnscope.precedent.evidence import MATCHES, Precedent, precedents
from rxnscope.precedent.recipes import Recipe, recipes
from rxnscope.precedent.tolerance import Tolerance, tolerance
from rxnscope.readers.rows import Row

_RECIPES, _EXAMPLES = 6, 4


@lru_cache(maxsize=16)
def _answer(
    query: Query, shelves: tuple[Shelf, ...], wanted: Filter
) -> tuple[list[Precedent], list[Recipe], Tolerance]:
    found = precedents(shelves, query.mapped, query.vector, wanted)
    return found, recipes(query.mapped, found), tolerance(shelves, query.mapped, query.vector)


def show(query: Query, shelves: tuple[Shelf, ...], wanted: Filter) -> None:
    found, best, tolerated = _answer(query, shelves, wanted)
    if best:
        st.caption("Patents report mostly successes, and their yields are text-mined.")
    else:
        widgets.notice("No close precedent that worked, so nothing is suggested.", "warning")
    for rank, recipe in enumerate(best[:_RECIPES], 1):
        _recipe(query, rank, recipe)
    start = verdict(Row(1, ""), query.mapped)
    results = [recipe.as_result(start, rank) for rank, recipe in enumerate(best, 1)]
    widgets.results_download("Download all recipes as CSV", "recipes.csv", results)
    _own_record([each for each in found if each.record.shelf != LIBRARY])
    if tolerated.precedents or tolerated.rivals:
        _groups(query, tolerated)


def _recipe(query: Query, rank: int, recipe: Recipe) -> None:
    yields = recipe.yields
    facts = {
        "Substrates": recipe.count,
        "Median yield": yields
        and f"{median(yields):.0f}% ({min(yields):.0f} to {max(yields):.0f})",
        "Closest match": recipe.match,
        "Inferred": recipe.inferred and f"a part was unrecorded for {recipe.inferred}",
        "In your lab": recipe.own_results,
        "Also run in": ", ".join("/".join(each) for each in recipe.solvents[1:4]),
    }
    roles = ", ".join(role_of(name) for name in recipe.parts)
    with st.container(border=True, key=f"recipe-{rank}", gap="xsmall"):
        shown = {label: value for label, value in facts.items() if value}
        st.html(markup.headline(f"{rank}. {recipe.text}", roles) + markup.facts(shown))
        if st.toggle("Show the closest examples", **url.switch(f"examples-{rank}")):
            records = [each.record for each in recipe.precedents[:_EXAMPLES]]
            widgets.record_cards(query.pipeline, records, f"example-{rank}")


def _own_record(own: Sequence[Precedent]) -> None:
    if not own:
        return
    st.subheader(f"Your lab's record: {len(own):,} close, {sum(p.failed for p in own):,} failed")
    lines = []
    for each in own:
        record = each.record
        (_, figure), (_, named), _ = markup.details(record).items()
        lines.append(
            {
                "where": record.citation,
                "result": f"{figure}{' (failed)' * each.failed}",
                "measure": record.measure,
                "reagents": named,
                "run with": record.details,
                "match": MATCHES[each.match],
            }
        )
    st.dataframe(lines, hide_index=True)


def _groups(query: Query, tolerated: Tolerance) -> None:
    st.subheader("Will my other groups survive?")
    if tolerated.rivals:
        names = ", ".join(dict.fromkeys(site.name for site in tolerated.rivals))
        widgets.notice(f"A second site could react in the same way: {names}.", "warning")
        tints = {atom: CHANGED for site in tolerated.rivals for atom in site.atoms}
        st.html(markup.drawing(tinted_reaction_svg(query.mapped, tints), "The second sites"))
    if not tolerated.groups:
        st.caption("The reaction has no listed functional group outside its centre.")
        return
    header = ("Group", f"Came through unchanged, of {tolerated.precedents:,} with this centre")
    st.html(markup.table(header, ((each.group, f"{each.survived:,}") for each in tolerated.groups)))
    examples = {each.group: each.examples for each in tolerated.groups if each.survived}
    chosen = url.choice("group", list(examples), None)
    if group := st.selectbox("Show the closest with", list(examples), None, **chosen):
        shown = examples[group][widgets.paged(len(examples[group]), "survivors")]
        widgets.record_cards(query.pipeline, shown, "survivor")
