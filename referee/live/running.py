"""Starting and ending the two commands that serve the table page."""

import json
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from referee.console import tell
from referee.errors import BadInput
from referee.folder import RECORD, check_writable, claimed, size_mb
from referee.live.output import OutputWorker
from referee.live.routes import spectators, table_app
from referee.live.status import LiveOptions
from referee.live.store import NO_GAME_YET, GameStore
from referee.record.writing import RecordWriter
from referee.web.access import Access
from referee.web.server import Server, stop_signal

REFRESH_EVERY_S = 0.25  # how soon a review shows what another has written


@dataclass(frozen=True)
class PageOptions:
    port: int
    lan: bool
    open_browser: bool

    def server(self) -> Server:
        return Server(Access(self.lan), self.port)


def run_live(source: str | None, plan: LiveOptions, page: PageOptions) -> str:
    """Returns the last game's result as JSON."""
    _check(plan)
    with ExitStack() as stack:
        server = stack.enter_context(closing(page.server()))
        stack.enter_context(claimed(plan.out))
        # Only now, since loading vision takes a second or two that a mistyped flag should not wait for.
        from referee.live.game import LiveGame
        from referee.live.tournament_sync import TournamentSync
        from referee.seeing.camera import CameraFeed, PhoneCamera

        feed = stack.enter_context(closing(CameraFeed(source)))
        link = stack.enter_context(plan.link) if plan.link else None
        output = stack.enter_context(closing(OutputWorker(link.send if link else None)))
        game = stack.enter_context(closing(LiveGame(feed, plan, output)))
        sync, phone = TournamentSync(game, link) if link else None, None
        stop = stack.enter_context(stop_signal())
        if isinstance(feed.camera, PhoneCamera):
            from referee.phone.pairing import serving_phone

            phone = stack.enter_context(
                serving_phone(feed.camera, game.adviser.table_view, game.has_begun, stop)
            )
        guests = stack.enter_context(closing(spectators(game, sync)))
        app = table_app(game.store, server.access, game, sync, phone, guests)
        with server.serving(app, game.store.changes), closing(game.broadcast):
            server.announce("The table page", page.open_browser)
            if phone:
                phone.announce()
            tell(f"Watching {feed.camera.name}. The game goes to {plan.out}. Ctrl-C stops.")
            if sync:
                threading.Thread(target=sync.follow, args=(stop,), daemon=True).start()
            game.run(stop)
    if snapshot := game.store.snapshot:
        tell(f"The record and its replay page are in {snapshot.path.parent}")
        tell(f"The game's folder takes {size_mb(snapshot.path.parent)} MB.")
    result = snapshot.result if snapshot else NO_GAME_YET
    if plan.practice:
        return json.dumps(json.loads(result) | {"practice": game.verdict and game.verdict.as_json()})
    return result


def run_review(path: Path, page: PageOptions) -> None:
    writer = RecordWriter.open(path)
    for warning in writer.record.warnings:
        tell(warning)
    with closing(page.server()) as server, closing(OutputWorker()) as output, stop_signal() as stop:
        store = GameStore(output.note)
        store.follow(writer)
        with server.serving(table_app(store, server.access), store.changes):
            server.announce("The review page", page.open_browser)
            tell(f"Each correction is added to {writer.path}, and its replay page is rebuilt. Ctrl-C stops.")
            while not stop.wait(REFRESH_EVERY_S):
                store.refresh()


def _check(plan: LiveOptions) -> None:
    check_writable(plan.out)
    if plan.resume and not (plan.out / RECORD).is_file():
        raise BadInput("nothing_to_resume", out=plan.out)
