"""The home page's addresses. Only this computer can reach them."""

import os
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer
from babel.dates import format_date
from msgspec import Meta, Struct, field
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from referee.errors import NotFound, Refused, cannot_save
from referee.folder import PAGE, RECORD, SHARED
from referee.home import cameras, deleting, tasks, uploads
from referee.home.camera_table import CameraTable, JoinForm
from referee.home.games import Games, KeptGame, as_text
from referee.home.players import PlayersPages
from referee.house_rules import remember_rules, remembered_rules
from referee.jobs.job import Job, Jobs, Task
from referee.judging_form import PlayerForms, player_flags, players_of, variant_flags
from referee.languages import Language
from referee.live.exports import film
from referee.replay.page import write_replay
from referee.season.people import MOST_PEOPLE_OFFERED, known_people
from referee.tournament.state import Variant
from referee.web.access import Access
from referee.web.pages import EmptyForm, Form, Site, action, language_of
from referee.words import minutes

SITE = Site("referee.home")
SITE.templates.filters["date"] = format_date
ACCESS = Access(max_body_bytes=uploads.LARGEST_UPLOAD_BYTES)
SQLITE_HEADER = b"SQLite format 3\0"
MOST_REVIEWS = 3  # each is a process; the oldest makes way
# The titles of the commands' progress bars, and the phrases for them.
STEPS = {"Filming the sample game": "step_filming", "Judging": "step_judging"}

Text = Annotated[str, Meta(max_length=1000)]


class IdForm(Struct):
    id: Text


class PlayForm(Struct):
    camera: Text
    resume: Text = ""  # a game's id
    mode: Literal["live", "practice"] = "live"


class RecordingForm(Struct):
    sizes: list[Annotated[int, Meta(ge=0)]]  # of its files, in bytes
    players: PlayerForms = []  # only to be checked, before the long copying


class JudgeForm(Struct):
    id: Text
    variant: Variant = field(default_factory=Variant)
    players: PlayerForms = []


class ShareForm(Struct):
    id: Text
    film: Literal["video", "highlights"]
    language: Language = "en"


class TournamentForm(Struct):
    name: Text
    lan: bool = False
    new: bool = False


class PrintForm(Struct):
    paper: Literal["a4", "letter"]
    language: Language = "en"


class Home:
    def __init__(self, folder: Path, link: str, stop: threading.Event) -> None:
        self.games, self.jobs = Games(folder / "games"), Jobs(folder, link)
        self._folder, self._tournaments, self._stop = folder, folder / "tournaments", stop
        self.players = PlayersPages(SITE, self.games.folder)
        self._camera_table = CameraTable(folder)
        self._changing, self._previewing = threading.Lock(), threading.Lock()

    def app(self) -> Starlette:
        routes = [
            self.page("/", "home.html", lambda _: {"jobs": self._jobs_on_show()}),
            self.page("/play", "play.html", self._play_page),
            self.page("/practice", "play.html", self._play_page),
            self.page("/judge", "judge.html", self._judge_page),
            self.page("/games", "games.html", self._games_page),
            self.page("/games/delete", "delete.html", self._delete_page),
            self.page("/tournament", "tournament.html", lambda _: {"files": self._tournament_files()}),
            self.page("/print", "print.html"),
            self.page("/rules", "rules.html"),
            self.page("/jobs/{id}", "job.html", lambda r: {"job": self.jobs.find(r.path_params["id"])}),
            *self.players.routes(),
            Route("/jobs/{id}/file", self._job_file),
            Route("/games/replay", self._replay_file),
            Route("/api/jobs/{id}", self._job_state),
            Route("/api/people", self._people),
            Route("/api/cameras", self._cameras),
            Route("/api/recordings/{id}", self._receive, methods=["PUT"]),
            self.action("/api/play", PlayForm, self._play),
            self.action("/api/recordings", RecordingForm, self._new_recording),
            self.action("/api/judge", JudgeForm, self._judge),
            self.action("/api/open", IdForm, self._open),
            self.action("/api/folder", EmptyForm, self._show_folder),
            self.action("/api/share", ShareForm, self._share),
            self.action("/api/delete", IdForm, self._delete),
            self.action("/api/tournament", TournamentForm, self._tournament),
            self.action("/api/join", JoinForm, self._join),
            self.action("/api/leave", EmptyForm, self._leave),
            self.action("/api/demo", EmptyForm, lambda _: self.start(tasks.demo(self._folder / "demo"))),
            self.action(
                "/api/print",
                PrintForm,
                lambda f: self.start(tasks.print_set(self._folder, f.paper, f.language)),
            ),
            self.action("/api/stop", IdForm, self._stop_job),
            self.action("/api/quit", EmptyForm, self._quit),
        ]
        return SITE.app(routes, ACCESS)

    def page(
        self, path: str, template: str, context: Callable[[Request], dict[str, object]] = lambda _: {}
    ) -> Route:
        return Route(path, lambda request: SITE.page(request, template, **context(request)))

    def action(self, path: str, form: type[Form], act: Callable[[Form], str]) -> Route:
        """`act` returns the address to go to next. One acts at a time."""

        def alone(asked: Form, _: Request) -> dict[str, str]:
            with self._changing:
                return {"go": act(asked)}

        return action(path, form, alone)

    def start(self, task: Task) -> str:
        return f"/jobs/{self.jobs.start(task).id}"

    def _play(self, form: PlayForm) -> str:
        """There is one table at a time. The game that was on is kept, and can be resumed."""
        camera, resumed = form.camera.strip(), self._game(form.resume) if form.resume else None
        if not camera:
            raise Refused("no_camera")
        if resumed and not resumed.can_resume:
            raise Refused("game_over")
        for job in self.jobs.running("play"):
            job.stop()
        with self._previewing if camera.isdecimal() else nullcontext():  # previews hold the webcams open
            flags = self._camera_table.flags()
            return self.start(tasks.play(self.games, camera, resumed, flags, form.mode == "practice"))

    def _play_page(self, request: Request) -> dict[str, object]:
        resumed = self.games.find(asked) if (asked := request.query_params.get("resume")) else None
        return {
            "resumed": resumed,
            "mode": "practice" if request.url.path == "/practice" else "live",
            "playing": self.jobs.running("play"),
            "joined": self._camera_table.joined(),
        }

    def _cameras(self, _: Request) -> Response:
        with self._previewing:
            return Response(msgspec.json.encode(cameras.previews()), media_type="application/json")

    def _judge_page(self, request: Request) -> dict[str, object]:
        last, waiting = remembered_rules(), self.games.find(request.query_params.get("id", ""))
        return {"waiting": waiting, "usual": Variant(target=last.target, close_calls=last.close_calls)}

    def _people(self, _: Request) -> Response:
        """Apart from the page, since many games take a while to read."""
        known = known_people(self.games.folder)[:MOST_PEOPLE_OFFERED]
        people = [{"name": p.name, "head_start_s": p.head_start_s, "is_child": p.is_child} for p in known]
        return JSONResponse({"people": people})

    def _new_recording(self, form: RecordingForm) -> str:
        if not 0 < len(form.sizes) <= uploads.MOST_UPLOADS or max(form.sizes) > uploads.LARGEST_UPLOAD_BYTES:
            raise Refused("files")
        players_of(form.players)
        if not uploads.has_room(self._folder, sum(form.sizes)):
            raise Refused("no_room")
        try:
            (run := self.games.new_run("recording")).mkdir(parents=True)
        except OSError as error:
            raise cannot_save(self.games.folder, error) from None
        return f"/api/recordings/{run.name}"

    async def _receive(self, request: Request) -> Response:
        game = await run_in_threadpool(self.games.find, request.path_params["id"])
        if game is None or game.summary or len(game.uploads) >= uploads.MOST_UPLOADS:
            raise NotFound("no_upload")
        await uploads.receive(game.run, request.query_params.get("name", ""), request.stream())
        return JSONResponse({"id": game.id})

    def _judge(self, form: JudgeForm) -> str:
        game = self._game(form.id)
        if not game.to_judge:
            raise Refused("files")
        if game.summary:
            flags = tasks.flags_of(game)
        else:
            flags = [*variant_flags(form.variant), *player_flags(players_of(form.players))]
            remember_rules(form.variant.target, form.variant.close_calls)
        return self._start_with_review(tasks.judge(game.out, game.to_judge, flags))

    def _games_page(self, request: Request) -> dict[str, object]:
        sought = request.query_params.get("player", "").strip()
        games = self.games.with_player(sought) if sought else self.games.newest_first()
        busy = {game.id: job for game in games if (job := self._writing(game))}
        return {"games": games, "busy": busy, "sought": sought}

    def _open(self, form: IdForm) -> str:
        game = self._game(form.id)
        if same := next((job for job in self._reviews() if job.task.path == game.folder), None):
            return f"/jobs/{same.id}"
        return self._start_with_review(tasks.review(game))

    def _show_folder(self, _: EmptyForm) -> str:
        if typer.launch(str(self.games.folder)):
            raise Refused("no_file_manager")
        return "/games"

    def _reviews(self) -> list[Job]:
        return [job for job in self.jobs.running("review", "judge") if job.state == "serving"]

    def _start_with_review(self, task: Task) -> str:
        for job in self._reviews()[: 1 - MOST_REVIEWS]:
            job.stop()
        return self.start(task)

    def _share(self, form: ShareForm) -> str:
        return self.start(film(self._game(form.id).folder / RECORD, form.film, form.language))

    def _delete(self, form: IdForm) -> str:
        game = self._game(form.id)
        if self._writing(game):
            raise Refused("busy")
        for job in self.jobs.running():
            if job.task.path == game.folder or job.task.path.parent == game.folder / SHARED:
                job.stop()
        deleting.delete(game)
        return "/games"

    def _delete_page(self, request: Request) -> dict[str, object]:
        game = self._game(request.query_params.get("id", ""))
        return {"game": game, "going": deleting.paths_to_delete(game)}

    def _replay_file(self, request: Request) -> Response:
        game = self._game(request.query_params.get("id", ""))
        write_replay(game.folder / RECORD)  # a crash may have left none, or an old one
        return FileResponse(game.folder / PAGE, filename=f"moose-{game.played:%Y-%m-%d-%H%M}.html")

    def _game(self, game_id: str) -> KeptGame:
        if (game := self.games.find(game_id)) is None:
            raise Refused("no_game")
        return game

    def _writing(self, game: KeptGame) -> Job | None:
        """The job that is still playing or judging this game. Those before a rematch are left alone."""
        for job in self.jobs.running("play", "judge"):
            is_at_work = job.task.kind == "play" or job.state == "working"
            if is_at_work and game.out == job.task.path and not game.is_shelved:
                return job
        return None

    def _tournament_files(self) -> dict[str, Path]:
        """By their names, the newest first."""
        files = [file for file in self._tournaments.glob("*") if is_tournament_file(file)]
        return {as_text(Path(file.name)): file for file in sorted(files, key=os.path.getmtime, reverse=True)}

    def _tournament(self, form: TournamentForm) -> str:
        if form.new and form.name.strip():
            self._tournaments.mkdir(exist_ok=True)
            file = uploads.unused_path(self._tournaments, f"{form.name}.moose")
        elif not form.new and form.name in self._tournament_files():
            file = self._tournament_files()[form.name]
        else:
            raise Refused("no_tournament_name")
        for job in self.jobs.running("tournament"):
            if job.task.path == file and ("--lan" in job.task.commands[0]) != form.lan:
                job.stop()
        return self.start(tasks.tournament(file, form.lan))

    def _join(self, form: JoinForm) -> str:
        self._camera_table.join(form)
        return "/play"

    def _leave(self, _: EmptyForm) -> str:
        self._camera_table.leave()
        return "/play"

    def _jobs_on_show(self) -> list[Job]:
        """The jobs that the home page lists: all that are running, except open reviews."""
        lasting = self.jobs.running("play", "tournament")
        return [job for job in self.jobs.running() if job in lasting or job.state == "working"]

    def _job(self, request: Request) -> Job:
        if (job := self.jobs.find(request.path_params["id"])) is None:
            raise NotFound("job_gone")
        return job

    def _job_state(self, request: Request) -> Response:
        job, language = self._job(request), language_of(request)
        state: dict[str, object] = {"state": job.state, "link": job.link}
        if progress := job.progress:
            step = SITE.words.say(language, STEPS.get(progress.title, "step_working"))
            text = SITE.words.say(
                language, "progress", step=step, percent=progress.percent, left=minutes(progress.left_s)
            )
            state |= {"percent": progress.percent, "text": text}
        return JSONResponse(state)

    def _job_file(self, request: Request) -> Response:
        if (file := self._job(request).file) is None:
            raise NotFound("job_gone")
        return FileResponse(file, filename=file.name)

    def _stop_job(self, form: IdForm) -> str:
        if job := self.jobs.find(form.id):
            job.stop()
        return "/games" if job and job.task.kind == "judge" else "/"

    def _quit(self, _: EmptyForm) -> str:
        self.jobs.close()
        self._stop.set()
        return ""


def is_tournament_file(path: Path) -> bool:
    """The commands take a tournament under any name, so its content decides."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER
    return False
