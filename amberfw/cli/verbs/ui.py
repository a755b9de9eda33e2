"""Serve MLflow's UI on the runs, until Ctrl-C."""

import argparse
import ipaddress
import os
import sys
import webbrowser
from contextlib import suppress

from amberfw.cli.console import say, warn
from amberfw.errors import UsageError
from amberfw.results.folder import find_runs
from amberfw.tracking.store import DATABASE, Store
from amberfw.tracking.ui import listen, serve


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=5000, help="0 takes any free one (default: %(default)s)")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--no-browser", action="store_true", help="only print the address")


def execute(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.port <= 65535:
        raise UsageError(f"--port takes 0 to 65535, not {arguments.port}.")
    store = Store.current()
    store.check()
    if store.is_server:
        say(f"MLFLOW_TRACKING_URI names a server, which has its own UI: {store}")
        return 0

    def ready(address: str) -> None:
        say(f"MLflow is at {address}\nCtrl-C stops it.")
        if not arguments.no_browser and _has_desktop():
            webbrowser.open(address)

    with listen(arguments.host, arguments.port) as listener, suppress(KeyboardInterrupt):
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            warn("MLflow has no login: whoever can reach this port can read and delete your runs.")
        if store.database and not store.database.exists():
            warn(f"{store} has no runs yet. {_how_to_fill()}")
        say(f"Starting MLflow on {store} ...")
        serve(store, listener, ready)
    return 0


def _how_to_fill() -> str:
    if find_runs(DATABASE.parent):
        return f"Log those in {DATABASE.parent}/ with: amberfw track"
    return "Make one from this folder with: amberfw suite=loop_live"


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    screen = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and (sys.platform == "darwin" or bool(screen))
