"""HTML fragments. Every piece of text is escaped here, so a user's text stays text."""

import base64
from collections.abc import Mapping
from html import escape


def drawing(svg: str, description: str, size: str = "") -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    text = escape(description)
    return f'<div class="drawing {size}"><img src="{source}" alt="{text}" title="{text}"></div>'


def facts(pairs: Mapping[str, object]) -> str:
    spans = (
        f"<span><i>{escape(label)}</i> <b>{escape(str(value))}</b></span>"
        for label, value in pairs.items()
        if value is not None and value != ""
    )
    return f'<div class="facts">{"".join(spans)}</div>'


def notice(text: str, kind: str) -> str:
    return f'<div class="notice {kind}" role="status">{escape(text)}</div>'
