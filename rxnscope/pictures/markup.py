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
from rxnscope.readers.responses import OTHER, RATIO

STYLE = Path(__file__).with_name("style.css")
LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 28" width="128" height="28">
<path d="M12 3l8 4.5v9L12 21l-8-4.5v-9zM20 16.5l6 8" fill="none" stroke="#2b8cc4"
 stroke-width="2.5" stroke-linejoin="round" stroke-linecap="round"/>
<circle cx="12" cy="12" r="3" fill="#e69f00"/>
<text x="32" y="20" textLength="92" font-family="sans-serif" font-size="20" font-weight="600"
 fill="#2b8cc4">rxnscope</text></svg>"""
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
    unit = "" if record.measure in (RATIO, OTHER) else "%"
    figure = "not recorded" if record.yield_ is None else f"{record.yield_:.3g}{unit}"
    return {
        record.measure.capitalize().removesuffix(" %").replace("Ee", "ee"): figure,
        "Reagents": ", ".join(names_in(record.named)) or "none recorded",
        "Run with": record.details,
    }


def precedent(record: Record, more: Mapping[str, object] | None = None) -> str:
    outward = links(record)
    linked = set(outward) - {"PubChem"} and record.citation == record.source
    source = {"Source": None if linked else record.citation}
    return facts({**details(record), **(more or {}), **source}, outward)


def welcome(question: str, answer: str) -> str:
    return f'<div class="welcome"><h2>{escape(question)}</h2><p>{escape(answer)}</p></div>'


def notice(text: str, kind: str) -> str:
    return f'<div class="notice {kind}" role="status">{escape(text)}</div>'


def headline(text: str, aside: str = "") -> str:
    return f'<div class="headline">{escape(text)} <small>{escape(aside)}</small></div>'


def tiles(figures: Iterable[tuple[int, str, str, str]]) -> str:
    """Each is a count, its name, what that means, and a colour."""
    cells = (
        f'<div style="border-color:{colour}"><b>{count:,}</b> {escape(name)}'
        f"<small>{escape(meaning)}</small></div>"
        for count, name, meaning, colour in figures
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
