"""The parts of the table page, rendered once for all who look at the same thing.

Each template in a folder is a part, and fills the element whose id is its name.
"""

import json
import math
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import PurePosixPath

import msgspec
from markupsafe import Markup

from referee.languages import Language
from referee.live.announcements import Announcement, Announcer, romanised
from referee.live.briefing import briefing
from referee.live.judging_again import can_judge_again
from referee.live.pieces import COLOURS, PHRASES, name_piece, phrase_piece
from referee.live.status import Status
from referee.live.store import GameSnapshot, GameStore
from referee.live.video_marks import video_marks
from referee.live.wording import GameWording, stage_of
from referee.practice.view import PracticeWording
from referee.questions import Query, frames_of
from referee.record.events import LONGEST_NAME, Close, Correction, NameToken, Rename
from referee.replay.finish import render_finish
from referee.rules.outcome import Amendment, Call, Misplaced, Outcome, RuledRound
from referee.rules.round import fixed_moose
from referee.rules.stats import player_stats
from referee.season.people import MOST_PEOPLE_OFFERED
from referee.seats import HOURS, default_number
from referee.seeing.table_view import SLOW_HZ, TableView
from referee.web.pages import Site
from referee.words import noted, phrase, why_unseen

SEAT_CHOICES = [half / 2 for half in range(2, 2 * HOURS + 2)]
ALWAYS_ON_PICTURE = ("no_deck", "too_bright", "slow")
MOST_TIPS = 2  # more would hide the table
MOST_QUESTION_FRAMES = 4  # as many as fit side by side on a phone
KINDS_OF_VIEWER = 8  # two languages and two roles, on two pages


@dataclass(frozen=True)
class ViewRequest:
    """What one viewer has asked to see."""

    folder: str  # of the templates of its parts
    language: Language
    may_change: bool
    round: int | None = None  # by default the latest
    finish: str | None = None  # a token; by default the round's closest call
    has_old_key: bool = False


@dataclass(frozen=True)
class RenderedView:
    parts: dict[str, Markup]
    stage: str
    latest: dict[str, str | int]  # the game's tag, and the number of its newest round
    calls: list[dict[str, object]]


class Views:
    def __init__(self, site: Site, store: GameStore) -> None:
        self._site, self._store = site, store
        self._template_names = site.templates.list_templates()
        self._remembered = lru_cache(KINDS_OF_VIEWER)(self._render)
        self._lock = threading.Lock()

    def now(self, look: ViewRequest) -> RenderedView:
        with self._lock:
            return self._remembered(look, self._store.snapshot, self._store.status)

    def updates(self, look: ViewRequest) -> Callable[[], str]:
        """For one viewer's stream: each call gives the state, with only the parts that the viewer lacks."""
        sent: dict[str, Markup] = {}

        def newest() -> str:
            rendered = self.now(look)
            changed = {name: html for name, html in rendered.parts.items() if sent.get(name) != html}
            sent.update(changed)
            return json.dumps(vars(rendered) | {"parts": changed})

        return newest

    def marks(self, look: ViewRequest, view: TableView, status: Status) -> dict[str, Markup]:
        """What is drawn on the live picture, with the advice that matters. The rest stands under it."""
        words, language = self._site.words, look.language
        kinds = dict(view.notes) | ({"slow": ""} if 0 < status.rate_hz < SLOW_HZ else {})
        told = {
            kind: words.say(language, f"tip_{kind}")
            if f"tip_{kind}" in words.phrases
            else noted(kind, text, language)
            for kind, text in kinds.items()
        }
        urgent = [kind for kind in told if kind in view.blocking or kind in ALWAYS_ON_PICTURE][:MOST_TIPS]
        remarks = [text for kind, text in told.items() if kind not in urgent]
        tips = [told[kind] for kind in urgent]
        return self.parts(look, view=view, status=status, tips=tips, remarks=remarks)

    def _render(self, look: ViewRequest, game: GameSnapshot | None, status: Status | None) -> RenderedView:
        wording, stage = GameWording(self._site.words, look.language, game), stage_of(game, status)
        ruled = _chosen_round(game, look)
        state = {"game": game, "status": status, "stage": stage, "look": look, "ruled": ruled}
        told: dict[str, object] = {
            "headline": "" if stage == "practice" else wording.headline(stage, status),
            "practice": self._practice(look.language, status),
            "rim": _rim(status) if status else [],
            "contest": _contest(ruled, look) if ruled else None,
            "marks": video_marks(game, ruled) if game and ruled else None,
            "astray": _astray(game.outcome, status) if game else [],
            "undoable": _undoable(game) if game else None,
            "asking": _next_question(game, ruled) if game and ruled else None,
        }
        parts = self.parts(look, **state, **told, **_helpers(wording))
        latest: dict[str, str | int] = {
            "game": game.tag if game else "",
            "round": len(game.outcome.rounds) if game else 0,
        }
        return RenderedView(parts, stage, latest, self._calls(look.language, game, status) if status else [])

    def _calls(
        self, language: Language, game: GameSnapshot | None, status: Status
    ) -> list[dict[str, object]]:
        """The announcements, also in English for a device with no voice in the page's language."""
        return [
            asdict(call) | {"language": each, "text": romanised(call.text) if each == "en" else call.text}
            for each in dict.fromkeys((language, "en"))
            for call in (
                *_announcements(Announcer(self._site.words, each), game, status),
                *_prompts(self._practice(each, status)),
            )
        ]

    def _practice(self, language: Language, status: Status | None) -> PracticeWording | None:
        view = status and status.practice
        return PracticeWording(self._site.words, language, view) if view else None

    def parts(self, look: ViewRequest, /, **context: object) -> dict[str, Markup]:
        render = partial(self._site.render, may_change=look.may_change, **context)
        files = (PurePosixPath(name) for name in self._template_names if name.startswith(f"{look.folder}/"))
        return {file.stem: Markup(render(str(file), look.language)) for file in files}


def on_rim(clock: float, size_px: tuple[int, int]) -> tuple[int, int]:
    """Where a clock position meets the picture's edge, in per cent from its left and its top."""
    angle = math.tau * clock / HOURS
    across, down = math.sin(angle) / size_px[0], -math.cos(angle) / size_px[1]
    reach = 50 / max(abs(across), abs(down))
    return round(50 + reach * across), round(50 + reach * down)


def _prompts(practice: PracticeWording | None) -> list[Announcement]:
    if practice is None:
        return []
    key, text, chime = practice.spoken()
    return [Announcement(f"practice.{key}", text, (chime,) if chime else ())]


def _announcements(announcer: Announcer, game: GameSnapshot | None, status: Status) -> list[Announcement]:
    camera = announcer.of_camera(status.connected)
    if game is None:
        return [camera, *announcer.of_set_up(status.seating)]
    bests = map(announcer.of_best, status.bests)
    return [camera, *briefing(announcer, game.outcome), *announcer.of_game(game.outcome), *bests]


def _rim(status: Status) -> list[tuple[str, float, str]]:
    """The labels around the live picture, each with its clock position and its kind."""
    players = status.seating.players
    names = [
        (players[chair.id].name, chair.clock, "seen" if chair.answers else "" if chair.is_placed else "guess")
        for chair in status.seating.chairs
        if chair.id in players
    ]
    taken = {round(clock) % HOURS for _, clock, _ in names}
    return [*((str(hour), hour, "hour") for hour in range(1, HOURS + 1) if hour % HOURS not in taken), *names]


def _helpers(wording: GameWording) -> dict[str, object]:
    return {
        "tell": wording.tell,
        "picture": wording.picture,
        "label": wording.label,
        "caption": wording.caption,
        "default_number": default_number,
        "verdict": wording.verdict,
        "name_pieces": partial(map, name_piece),
        "phrase_pieces": [phrase_piece(wording.words, wording.language, key) for key in PHRASES],
        "colour_pieces": [phrase_piece(wording.words, wording.language, key) for key in COLOURS],
        "rules_in_words": wording.rules_in_words,
        "reason": wording.reason,
        "phrase": partial(phrase, language=wording.language),
        "why_unseen": partial(why_unseen, language=wording.language),
        "render_finish": render_finish,
        "player_stats": player_stats,
        "on_rim": on_rim,
        "can_judge_again": can_judge_again,
        "fixed_moose": fixed_moose,
        "decided_by": wording.decided_by,
        "frames_of": partial(frames_of, most=MOST_QUESTION_FRAMES),
        "as_line": msgspec.to_builtins,
        "most_people": MOST_PEOPLE_OFFERED,
        "clocks": SEAT_CHOICES,
        "longest_name": LONGEST_NAME,
    }


def _chosen_round(game: GameSnapshot | None, look: ViewRequest) -> RuledRound | None:
    rounds = game.outcome.rounds if game else ()
    played = game.outcome.played if game else ()
    return next((ruled for ruled in played if ruled.number == look.round), rounds[-1] if rounds else None)


def _next_question(game: GameSnapshot, shown: RuledRound) -> Query | None:
    """The first of the round on show, or else of the latest round that has one."""
    return min(game.questions, key=lambda query: (query.card != shown.number, -query.card), default=None)


def _astray(outcome: Outcome, status: Status | None) -> list[Misplaced]:
    """Tokens that should move, without those that players are just about to collect or return."""
    if outcome.winners or (status and status.was_away):
        return []
    is_collecting = status is None or status.phase == "collecting"
    latest = outcome.rounds[-1].calls if outcome.rounds and is_collecting else ()
    on_their_way = {Misplaced(call.token, call.owner, call.player) for call in latest}
    return [each for each in outcome.misplaced if each not in on_their_way]


def _undoable(game: GameSnapshot) -> Amendment | None:
    """The last correction that stands and may have changed the score, until another round closes."""
    since_close = takewhile(lambda line: not isinstance(line, Close), reversed(game.record.events))
    recent = sum(isinstance(line, Correction) for line in since_close)
    standing = (each for each in game.outcome.amendments[::-1][:recent] if not each.undone)
    return next((each for each in standing if not isinstance(each.correction, Rename | NameToken)), None)


def _contest(ruled: RuledRound, look: ViewRequest) -> Call | None:
    """The race that was asked for, or else the closest. Settling a race does not change which that is."""
    close = (call for call in ruled.calls if call.is_close)
    closest = min(close, key=lambda call: (not call.tied, call.gap_s or 0), default=None)
    return ruled.call_on(look.finish or "") or closest
