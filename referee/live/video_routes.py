"""The page's addresses for each round's clip, and for the videos and reports that it has made."""

from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus

import msgspec
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from referee.errors import NotFound, Refused
from referee.jobs.job import Job, Jobs
from referee.live import judging_again
from referee.live.exports import ExportRequest, as_json, task_for
from referee.live.store import GameSnapshot, GameStore
from referee.record.clips import ClipIndex, Clips
from referee.reports.archive import CLIP, unpacked
from referee.web.pages import action, language_of, place_of

MOST_QUEUED_EXPORTS = 5
READ_AT_ONCE_BYTES = 20_000_000


class VideoRoutes:
    def __init__(self, store: GameStore) -> None:
        self._store, self._exports = store, Jobs(one_at_a_time=True)

    def routes(self) -> list[Route]:
        return [
            Route("/clips/{game}/{number:int}.json", self._index),
            Route("/clips/{game}/{number:int}.mp4", self._clip),
            action("/make", ExportRequest, self._make),
            action("/api/judge-again", judging_again.JudgeAgainForm, self._judge_again),
            Route("/made/{id}", lambda request: JSONResponse(as_json(self._job(request), place_of(request)))),
            Route("/made/{id}/file", self._file),
            Route("/made/{id}/clip", self._reports_clip),
        ]

    def _clips(self, request: Request) -> tuple[Clips, ClipIndex] | None:
        """The clip of a finished round. That of an open round would reveal its card."""
        game, number = self._store.snapshot, request.path_params["number"]
        if not game or game.tag != request.path_params["game"] or not 1 <= number <= len(game.outcome.played):
            return None
        index = game.clips.index(number)
        return (game.clips, index) if index else None

    def _index(self, request: Request) -> Response:
        if (found := self._clips(request)) is None:
            return Response(status_code=HTTPStatus.NO_CONTENT)
        return Response(msgspec.json.encode(found[1]), media_type="application/json")

    def _clip(self, request: Request) -> Response:
        """A small one is read at once, since a live game may replace it by a longer one."""
        with suppress(OSError):
            if found := self._clips(request):
                path = found[0].video(request.path_params["number"])
                if path.stat().st_size > READ_AT_ONCE_BYTES:
                    return FileResponse(path, media_type="video/mp4")
                return Response(path.read_bytes(), media_type="video/mp4")
        raise NotFound("not_found")

    def _make(self, export: ExportRequest, request: Request) -> dict[str, object]:
        game = self._game(request)
        if len(self._exports.running()) >= MOST_QUEUED_EXPORTS:
            raise Refused("busy_making")
        task = task_for(game, export, language_of(request))
        job = self._exports.start(replace(task, made_from=(game.tag, len(game.record.events), export)))
        return as_json(job, place_of(request))

    def _judge_again(self, form: judging_again.JudgeAgainForm, request: Request) -> dict[str, object]:
        if self._exports.running("judge"):
            raise Refused("being_judged")
        job = self._exports.start(judging_again.task_for(self._game(request), form))
        return as_json(job, place_of(request))

    def _game(self, request: Request) -> GameSnapshot:
        game = self._store.snapshot
        if game is None or request.query_params.get("game") not in (None, game.tag):
            raise Refused("other_game")
        return game

    def _job(self, request: Request) -> Job:
        """The job with the requested id. Ids cannot be guessed, so only whoever asked can fetch the file."""
        if (job := self._exports.find(request.path_params["id"])) is None:
            raise NotFound("no_file_made")
        return job

    def _file(self, request: Request) -> Response:
        if (file := self._job(request).file) is None:
            raise NotFound("no_file_made")
        return FileResponse(file, filename=file.name)

    def _reports_clip(self, request: Request) -> Response:
        """The clip inside a report, so that people can watch what they are about to send."""
        with unpacked(self._job(request).task.path) as report:
            return Response((report.folder / CLIP).read_bytes(), media_type="video/mp4")
