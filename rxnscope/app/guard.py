"""Keeps other web sites away from the app, which has no log-in."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_HOSTS = ("127.0.0.1", "localhost")
_REFUSAL = f"rxnscope answers only its own pages, at {' or '.join(_HOSTS)}."


def local_only(app: ASGIApp) -> ASGIApp:
    """Streamlit checks `Host` on its websocket alone. And to judge a foreign `Origin`, it asks the
    internet for this machine's address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    return guarded


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "").lower()
    own = f"http://{host}"
    return host.partition(":")[0] in _HOSTS and headers.get("origin", own) == own
