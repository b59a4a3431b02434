import os
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

_LOOPBACK = "127.0.0.1"


def _open_browser() -> None:
    """Once the server runs, since only then is its port known."""
    from streamlit import config
    from streamlit.runtime import Runtime, RuntimeState

    while not Runtime.exists() or Runtime.instance().state is RuntimeState.INITIAL:
        time.sleep(0.1)
    webbrowser.open(f"http://{_LOOPBACK}:{config.get_option('server.port')}")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--address", default=_LOOPBACK, help="Change it only inside a container.")
def app(port: int | None, no_browser: bool, address: str) -> None:
    """Open the app in a browser."""
    from streamlit.web import cli

    from rxnscope.app.warming import warm_up_in_background

    settings = {
        "server.address": address,
        "server.headless": True,  # or Streamlit shows a chemist its tips for developers
        "server.showEmailPrompt": False,
        "server.fileWatcherType": "none",
        "server.maxUploadSize": 1000,
        "browser.serverAddress": _LOOPBACK,  # or Streamlit asks the internet for this machine's
        "browser.gatherUsageStats": False,
        "client.toolbarMode": "viewer",
        "client.showErrorLinks": "false",
        "global.disableWidgetStateDuplicationWarning": True,  # the URL sets every widget
        "runner.magicEnabled": False,
        "theme.light.primaryColor": "#0072B2",
        "theme.dark.primaryColor": "#2B8CC4",
        **({"server.port": port} if port else {}),
    }
    flags = [f"--{name}={value}" for name, value in settings.items()]
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    warm_up_in_background()
    if not no_browser:
        threading.Thread(target=_open_browser, daemon=True).start()
    script = Path(__file__).parents[1] / "app" / "server.py"
    with suppress(click.Abort):  # Ctrl-C is how the app is closed, and no failure
        cli.main(["run", str(script), *flags], standalone_mode=False)
