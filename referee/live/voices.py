"""The names and phrases that a family has recorded, kept as WAV files in their data folder."""

import re
import wave
from collections.abc import Callable
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from referee.errors import BadInput, NotFound, cannot_save
from referee.languages import LANGUAGES
from referee.live.pieces import COLOURS, PHRASES
from referee.record.files import replacing
from referee.user import data_folder
from referee.web.access import may_change

RATE_HZ = 16_000  # as in recording.js. Two seconds then fit into a request
SAMPLE_BYTES = 2
CLIP_NAME = re.compile(rf"name-[0-9a-f]{{16}}|({'|'.join(LANGUAGES)})-({'|'.join(PHRASES + COLOURS)})")


class Voices:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._folder, self._on_change = data_folder() / "voices", on_change
        self.recorded = self._listed()

    def route(self) -> Route:
        """POST takes 16-bit mono samples; none at all delete the recording."""
        return Route("/voices/{clip}", self._answer, methods=["GET", "POST"])

    async def _answer(self, request: Request) -> Response:
        clip = request.path_params["clip"]
        # Children's voices are not for whoever is on the network.
        if not (CLIP_NAME.fullmatch(clip) and may_change(request)):
            raise NotFound("not_found")
        path = self._folder / f"{clip}.wav"
        if request.method == "POST":
            await run_in_threadpool(self._keep, path, await request.body())
            return JSONResponse({"ok": True})
        if not path.is_file():
            raise NotFound("not_found")
        return FileResponse(path, media_type="audio/wav")

    def _keep(self, path: Path, samples: bytes) -> None:
        if len(samples) % SAMPLE_BYTES:
            raise BadInput("bad_request", cause="the last sample is cut off")
        if samples:
            with replacing(path) as draft, draft.open("wb") as file, wave.open(file, "wb") as sound:
                sound.setparams((1, SAMPLE_BYTES, RATE_HZ, 0, "NONE", ""))
                sound.writeframes(samples)
        else:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise cannot_save(path, error) from None
        self.recorded = self._listed()
        self._on_change()

    def _listed(self) -> frozenset[str]:
        return frozenset(path.stem for path in self._folder.glob("*.wav"))
