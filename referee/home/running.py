"""Starting and ending the home page."""

import webbrowser
from contextlib import ExitStack, closing

from referee.console import tell
from referee.errors import BadInput
from referee.home.site import ACCESS, Home
from referee.record.locking import locked
from referee.user import DATA_VARIABLE, data_folder
from referee.web.server import Server, port_if_free, stop_signal, wait_for

HOME_PORT = 8736  # just below the table page's


class _AlreadyOpen(Exception):
    pass


def run_home(port: int | None, open_browser: bool) -> None:
    """Without a `port`, a second start only shows the page of the first, as a second double-click should."""
    folder = data_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput("data_folder", folder=folder, cause=error.strerror, variable=DATA_VARIABLE) from None
    address = folder / "home-page.txt"
    with ExitStack() as stack:
        if port is None:
            try:
                stack.enter_context(locked(address, 0, _AlreadyOpen()))
            except _AlreadyOpen:
                return _show_again(address.read_text("utf-8") if address.exists() else "", open_browser)
        server = stack.enter_context(
            closing(Server(ACCESS, port_if_free(HOME_PORT) if port is None else port))
        )
        if port is None:
            address.write_text(server.url, "utf-8")
        stop = stack.enter_context(stop_signal())
        home = Home(folder, server.url, stop)
        with closing(home.jobs), closing(home.players.guests), server.serving(home.app()):
            server.announce("The home page", open_browser)
            tell(f"Games are kept in {home.games.folder}")
            tell("Keep this window open while you play. Ctrl-C stops.")
            tell("Не закривайте це вікно, поки граєте. Ctrl-C зупиняє суддю.")
            wait_for(stop)
    return None


def _show_again(link: str, open_browser: bool) -> None:
    tell(f"The home page is already open: {link}")
    if open_browser and link:
        webbrowser.open(link)
