"""HTML fragments. Every piece of text is escaped here, so a user's text stays text."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from html import escape
from pathlib import Path

from rxnscope.atlas.shelf import Record
from rxnscope.chem.drawing import reaction_svg
from rxnscope.chem.joining import names_in
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.parsing import shorten
from rxnscope.precedent.links import links

STYLE = Path(__file__).with_name("style.css")
MAP_KEY = (
    '<p class="aside">A cross marks a reaction that is far from everything, '
    "so its place says little.</p>"
)


def drawing(svg: str, description: str, size: str = "") -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    text = escape(description.replace(">>", " → "))  # a sanitiser drops any attribute with "]>"
    return f'<div class="drawing {size}"><img src="{source}" alt="{text}" title="{text}"></div>'


@lru_cache(maxsize=256)
def reaction(mapped: MappedReaction, size: str = "", numbered: bool = False) -> str:
    return drawing(reaction_svg(mapped, numbered), mapped.reaction.smiles, size)


def facts(pairs: Mapping[str, object], outward: Mapping[str, str] | None = None) -> str:
    spans = [
        f"<span><i>{escape(label)}</i> <b>{escape(shorten(str(value), 400))}</b></span>"
        for label, value in pairs.items()
        if value is not None and value != ""
    ]
    spans += [
        f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(label)}</a>'
        for label, url in (outward or {}).items()
    ]
    return f'<div class="facts">{"".join(spans)}</div>'


def details(record: Record) -> dict[str, object]:
    unit = "" if record.measure in ("ratio", "response") else "%"
    figure = "not recorded" if record.yield_ is None else f"{record.yield_:.3g}{unit}"
    return {
        record.measure.capitalize().removesuffix(" %").replace("Ee", "ee"): figure,
        "Reagents": ", ".join(names_in(record.named)) or "none recorded",
        "Run with": record.details,
    }


def precedent(record: Record) -> str:
    outward = links(record)
    linked = set(outward) - {"PubChem"}
    source = (
        None if linked and record.citation == record.source else record.citation or "none recorded"
    )
    return facts(details(record) | {"Source": source}, outward)


def notice(text: str, kind: str) -> str:
    return f'<div class="notice {kind}" role="status">{escape(text)}</div>'


def headline(text: str, aside: str = "") -> str:
    return f'<div class="headline">{escape(text)} <small>{escape(aside)}</small></div>'


def tiles(figures: Mapping[str, int], colours: Mapping[str, str]) -> str:
    cells = (
        f'<div style="border-color:{colours[name]}"><b>{count:,}</b>{escape(name)}</div>'
        for name, count in figures.items()
    )
    return f'<div class="tiles">{"".join(cells)}</div>'


def bars(rows: Iterable[tuple[str, str, float]], kind: str = "") -> str:
    """Each row is a fragment from this module (or nothing), a label, and a share from 0 to 1."""
    lines = (
        f'<div class="bar {kind}">{picture}<div><span>{escape(label)}</span>'
        f'<div class="track"><div style="width:{share:.1%}"></div></div></div>'
        f"<b>{share:.0%}</b></div>"
        for picture, label, share in rows
    )
    return "".join(lines)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return (
        f'<table class="plain">{line(header, "th")}{"".join(line(r, "td") for r in rows)}</table>'
    )
