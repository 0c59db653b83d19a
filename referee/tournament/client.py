"""A table's client for the tournament: fetches its players, and sends its games even across outages."""

import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar
from urllib.parse import parse_qs, urlsplit

import httpx
import msgspec

from referee.errors import BadInput
from referee.house_rules import Handicap
from referee.record.events import MOST_PLAYERS, Name
from referee.record.files import sync_folder, write_whole
from referee.record.names import printable
from referee.tournament.parcel import pack
from referee.tournament.state import Stage, Variant

OUTBOX = Path("moose-outbox")
# Quick after a blip, and still prompt after a long outage without crowding the hall's network.
FIRST_RETRY_S = 0.5
LONGEST_RETRY_S = 10.0
CONNECT_TIMEOUT_S = 5.0
# The server may be storing the games of twenty other tables first.
ANSWER_TIMEOUT_S = 90.0
LAST_TRY_S = 5.0
HEARTBEAT_S = 2.0

Status = Literal["idle", "sending", "waiting", "entered", "held", "set_aside", "refused"]
Answer = TypeVar("Answer")


class Assignment(msgspec.Struct, frozen=True):
    round: int
    table: int
    players: tuple[str, ...]  # clockwise; none while the camera has no table in this round
    title: str = ""
    stage: Stage = "swiss"
    variant: Variant | None = None
    handicaps: dict[str, Handicap] = {}
    left_s: float | None = None  # on the round's clock
    clock_runs: bool = False
    time_called: bool = False
    is_in: bool = False  # the table has a result already


class Heartbeat(msgspec.Struct, frozen=True):
    """How a camera's table is doing."""

    camera: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{8,32}$")] = "0" * 8
    name: Name = "camera"
    claims: int = 0  # the table that it was started for, until the server has heard it; 0 for any
    round: int = 0  # of the game that it is watching
    table: int = 0
    scores: Annotated[dict[Name, int], msgspec.Meta(max_length=MOST_PLAYERS)] = {}  # once the game has begun
    question: bool = False  # a close call or a doubt waits at the table
    connected: bool = True
    missing: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_PLAYERS)] = ()


class Receipt(msgspec.Struct, frozen=True):
    status: Literal["entered", "held", "set_aside"]
    message: str


class _Problem(msgspec.Struct):
    error: str


class Unreachable(BadInput):
    """The server gave no usable answer, so the request may be tried again."""


class _WrongKey(BadInput):
    """The link is wrong, not the game, so the game stays in the outbox."""


class TableLink:
    """As a context manager, it sends whatever the outbox holds, in the background, until it is empty.

    Table 0 leaves it to the desk which table this is. The desk can move any camera to another.
    """

    def __init__(self, url: str, table: int, say: Callable[[str], None], outbox: Path = OUTBOX) -> None:
        server, key = _parse_link(url)
        self._http = httpx.Client(
            base_url=server,
            headers={"authorization": f"Bearer {key}", "connection": "close"},
            trust_env=False,  # a proxy in the environment must not get the key
        )
        self._table, self._say = table, say
        # By key, not address: the organiser's laptop may come back with another address.
        self._folder = outbox / f"{sha256(key.encode()).hexdigest()[:12]}-table-{table}"
        self._wake, self._closing = threading.Event(), False
        self._sender = threading.Thread(target=self._keep_sending, name="tournament link", daemon=True)
        self._claims, self._camera = table, ""
        self.status: Status = "idle"
        self.playing = self._remembered()  # what `assignment` last gave, also before a restart

    @property
    def name(self) -> str:
        """What the desk calls this camera."""
        return f"{printable(socket.gethostname()).partition('.')[0][:20]} {self._camera_id()[:4]}".strip()

    def __enter__(self) -> Self:
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self._wake.set()
        self._sender.join(LAST_TRY_S)
        if self.unsent():
            self._say(
                f"A game still waits in {self._folder}. The next `moose live` here sends it, "
                f"and so does `moose tournament send LINK --table {self._table}`."
            )

    def assignment(self) -> Assignment:
        """Who plays here now. During an outage, who played here when the server last answered."""
        try:
            self.playing = self.report(Heartbeat())
        except Unreachable:
            if (remembered := self._remembered()) is None:
                raise
            self._say(f"The tournament does not answer; using the players of round {remembered.round}.")
            self.playing = remembered
        else:
            self._write("assignment.json", msgspec.json.encode(self.playing))
        return self.playing

    def claim(self, table: int) -> Assignment:
        """Ask for this table once; 0 is any. From then on the camera goes where the desk says."""
        self._claims = table
        return self.report(Heartbeat())

    def report(self, beat: Heartbeat) -> Assignment:
        """Tell the desk how the table is doing, and learn what it should be playing."""
        beat = msgspec.structs.replace(beat, camera=self._camera_id(), name=self.name, claims=self._claims)
        assignment = self._ask("PUT", msgspec.json.encode(beat), Assignment, CONNECT_TIMEOUT_S)
        self._claims = 0
        return assignment

    def send(self, folder: Path, stopped: bool = False) -> None:
        """Returns once the game is safe in the outbox; it never waits for the network."""
        parcel = msgspec.structs.replace(pack(folder), stopped=stopped)
        if seated := self._remembered():
            parcel = msgspec.structs.replace(parcel, round=seated.round)
        # A correction must follow its game even if the clock has been set back meanwhile.
        number = max([time.time_ns(), *(int(path.stem) + 1 for path in self.unsent())])
        self.status = "sending"
        self._write(f"{number:020}.parcel", msgspec.json.encode(parcel))
        self._wake.set()

    def unsent(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 20 + ".parcel"))

    def flush(self) -> None:
        """Send the outbox, oldest first. Raises `BadInput` if the server cannot take it now."""
        for path in self.unsent():
            try:
                receipt = self._ask("POST", path.read_bytes(), Receipt, ANSWER_TIMEOUT_S)
            except (Unreachable, _WrongKey):
                raise
            except BadInput as refusal:
                kept = path.replace(path.with_suffix(".refused"))
                self._report(
                    "refused", f"The tournament refused the game, which is kept in {kept}: {refusal}"
                )
            else:
                path.unlink(missing_ok=True)
                self._report(receipt.status, receipt.message)

    def _keep_sending(self) -> None:
        delay_s = FIRST_RETRY_S
        while True:
            self._wake.clear()
            is_last = self._closing
            delivered = self._try_to_flush()
            if is_last:
                return
            self._wake.wait(None if delivered else delay_s)
            delay_s = FIRST_RETRY_S if delivered else min(2 * delay_s, LONGEST_RETRY_S)

    def _try_to_flush(self) -> bool:
        try:
            self.flush()
        except (BadInput, OSError) as error:
            if self.status != "waiting":
                self._report("waiting", f"{error} The game is kept, and will be sent again.")
            return False
        return True

    def _report(self, status: Status, message: str) -> None:
        self.status = status
        self._say(printable(message))

    def _ask(self, method: str, body: bytes, kind: type[Answer], timeout_s: float) -> Answer:
        path = f"/api/table/{self.playing.table if self.playing else self._table}"
        try:
            timeout = httpx.Timeout(timeout_s, connect=CONNECT_TIMEOUT_S)
            response = self._http.request(method, path, content=body, timeout=timeout)
            if (status := response.status_code) == HTTPStatus.OK:
                return msgspec.json.decode(response.content, type=kind)
            problem = msgspec.json.decode(response.content, type=_Problem).error
        except (httpx.HTTPError, msgspec.DecodeError):
            raise Unreachable("no_tournament", address=self._http.base_url.netloc.decode()) from None
        if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
            raise BadInput("tournament_refused", cause=problem)
        if status == HTTPStatus.FORBIDDEN:
            raise _WrongKey("wrong_table_key")
        raise Unreachable("tournament_unavailable", cause=problem)

    def _camera_id(self) -> str:
        """It outlasts a restart, so that the camera keeps its place at the desk."""
        if not self._camera:
            with suppress(OSError, ValueError):
                self._camera = bytes.fromhex((self._folder / "camera").read_text("ascii"))[:8].hex()
        if len(self._camera) < 16:
            self._camera = secrets.token_hex(8)
            self._write("camera", self._camera.encode())
        return self._camera

    def _remembered(self) -> Assignment | None:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode((self._folder / "assignment.json").read_bytes(), type=Assignment)
        return None

    def _write(self, name: str, content: bytes) -> None:
        write_whole(self._folder / name, [content])
        sync_folder(self._folder)


def _parse_link(link: str) -> tuple[httpx.URL, str]:
    """The server's address, and the key."""
    with suppress(ValueError, httpx.InvalidURL):
        parts = urlsplit(link.strip())
        key = parse_qs(parts.query).get("key", [""])[0]
        if parts.scheme == "http" and parts.hostname and key.isascii() and key.isalnum():
            return httpx.URL(scheme="http", host=parts.hostname.encode("idna").decode(), port=parts.port), key
    raise BadInput("tournament_link")
