"""What the referee says aloud. A round is told here in full, and by `briefing` in a few words."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import Literal

from referee.languages import Language, Words
from referee.live.pieces import Piece, in_pieces, name_piece
from referee.live.seating import Seating
from referee.record.events import Place
from referee.rules.outcome import Call, Outcome, RuledRound
from referee.rules.round import fixed_moose
from referee.season.new_bests import NewBest
from referee.seats import HOURS, shown_name
from referee.words import WORDS, listed, phrase

SPOKEN_VOIDS = ("bad_form", "false_start", "hand_spent")  # the others are a person's own doing
WHOLE_SECONDS_FROM_S = 0.9995
BESIDE_MOOSE = 0.45  # of the usual token's distance from it

# English voices pass over Cyrillic in silence. This is the official romanisation, less its special cases.
LATIN = dict(
    zip(
        "абвгґдеєжзиіїйклмнопрстуфхцчшщюяыэё",
        "a b v h g d e ye zh z y i yi y k l m n o p r s t u f kh ts ch sh shch yu ya y e yo".split(),  # noqa: SIM905
        strict=True,
    )
) | dict.fromkeys("ьъʼ", "")
ROMANISED = str.maketrans(LATIN | {letter.upper(): latin.title() for letter, latin in LATIN.items()})


@dataclass(frozen=True)
class Announcement:
    key: str  # the same in each language and after a renaming, so that a page says it once
    text: str
    chimes: tuple[int | str, ...] = ()  # each a player's number, or the name of a signal
    pieces: tuple[Piece, ...] = ()  # for a recorded voice
    length: Literal["short", "full"] | None = None  # for those who chose that length, or else for all


@dataclass(frozen=True)
class Announcer:
    words: Words
    language: Language

    def of_set_up(self, seating: Seating) -> Iterator[Announcement]:
        players = seating.players
        for chair in seating.chairs:
            if chair.id == seating.last_answer and chair.id in players:
                text = self._say("seen", name=players[chair.id].name)
                text += f" {self._say('called', name=seating.called.name)}" if seating.called else ""
                number = list(players).index(chair.id)
                pieces: tuple[Piece, ...] = (Piece("", chime=number),)
                if seating.called:
                    pieces += in_pieces(
                        self.words, self.language, "called", [name_piece(seating.called.name)]
                    )
                yield Announcement(f"seen.{chair.id}.{chair.answers}", text, (number,), pieces)

    def of_best(self, best: NewBest) -> Announcement:
        return Announcement(f"best.{best.player}", self._say("best", name=best.player), ("good",))

    def of_camera(self, is_connected: bool) -> Announcement:
        key = "camera_back" if is_connected else "camera_lost"
        pieces = () if is_connected else in_pieces(self.words, self.language, key, chime="warning")
        return Announcement(key, self._say(key), ("good" if is_connected else "warning",), pieces)

    def of_game(self, outcome: Outcome) -> Iterator[Announcement]:
        """The announcements for the last round as it is now ruled, and the score."""
        for ruled in outcome.rounds[-1:]:
            for each in self._of_round(outcome, ruled):
                yield Announcement(f"{ruled.number}.{each.key}", each.text, each.chimes, length="full")
        if any(outcome.scores.values()) or any(ruled.awards or ruled.void for ruled in outcome.rounds):
            yield self._score(outcome)
        if won := self.of_win(outcome):
            yield won

    def of_win(self, outcome: Outcome) -> Announcement | None:
        if not (winners := numbers_of(outcome, *outcome.winners)):
            return None
        text = self._say("won", name=outcome.winners, n=len(winners))
        names = [
            name_piece(shown_name(p, self.language), n) for p, n in zip(outcome.winners, winners, strict=True)
        ]
        pieces = Piece("", chime="won"), *in_pieces(self.words, self.language, "won", names)
        return Announcement(f"won.{winners}", text, ("won", *winners), pieces)

    def _of_round(self, outcome: Outcome, ruled: RuledRound) -> Iterator[Announcement]:
        if ruled.void:
            yield Announcement("void", self._say("void"), ("warning",))
            return
        for judged in ruled.presses:
            if judged.void in SPOKEN_VOIDS and judged.on_card:
                who = numbers_of(outcome, judged.press.player)
                text = self._say(judged.void, name=judged.press.player)
                yield Announcement(f"{judged.void}.{who}.{judged.press.token}", text, ("warning", *who))
        for call in ruled.calls:
            if text := self._verdict(outcome, ruled, call):
                who = numbers_of(outcome, *call.first)
                chimes: tuple[int | str, ...] = ("question", *who) if call.is_open else who
                yield Announcement(f"{call.token}.{call.reason}.{call.effect}.{who}", text, chimes)
        for penalty in ruled.penalties:
            if penalty.due and penalty.reason != "paid_unrefereed":
                who = numbers_of(outcome, penalty.player)
                key = "false_moose" if penalty.reason == "false_moose" else "fine"
                text = self._say(key, name=penalty.player, n=penalty.due)
                yield Announcement(f"fine.{who}.{penalty.due}", text, ("warning", *who))
        if doubts := ruled.open_doubts:
            # Several doubts are told as one, since the page asks about each.
            token = doubts[0].token if len(doubts) == 1 else None
            called = token and self.token_words(outcome, ruled, token)
            yield Announcement(
                "doubt", self._say("doubt_token" if token else "doubt", token=called), ("question",)
            )

    def _verdict(self, outcome: Outcome, ruled: RuledRound, call: Call) -> str:
        """The sentence for a call, or nothing if the call needs no announcement."""
        token = self.token_words(outcome, ruled, call.token, call.owner if call.effect == "stolen" else None)
        if call.is_open:
            likelier = self._say("likelier", name=call.likeliest) if call.likeliest else ""
            return self._say("too_close", token=token, name=call.tied, likelier=likelier)
        is_raced = call.reason in ("first", "likeliest")
        if call.player is None or not (is_raced or call.reason == "ruled" or call.effect == "stolen"):
            return ""
        if call.reason == "unrefereed":
            return ""
        race = "underneath" if is_raced and call.underneath else "race"
        key = {"stolen": "steal", "defended": "defence"}.get(call.effect, race)
        how = self._what_decided(call) if is_raced else ""
        how += self._say("head_start") if is_raced and call.head_starts_s else ""
        return self._say(key, token=token, name=call.player, owner=call.owner, how=how)

    def _what_decided(self, call: Call) -> str:
        if call.tied:
            return self._say("as_likelier")
        if call.underneath or not call.gap_s:
            return self._say("by_fingers" if call.underneath else "narrowly")
        if call.gap_s < WHOLE_SECONDS_FROM_S:
            return self._say("by_ms", n=max(1, round(call.gap_s * 1000)))
        return self._say("by_seconds", n=round(call.gap_s))

    def _score(self, outcome: Outcome) -> Announcement:
        ranked = sorted(outcome.scores.items(), key=lambda item: -item[1])
        scores = {player: score for player, score in ranked if score}
        # Without a pause, "Player 2" with 1 would be heard as player 21.
        told = ", ".join(
            f"{shown_name(player, self.language)}{' —' * player[-1].isdigit()} {score}"
            for player, score in scores.items()
        )
        key = f"score.{list(zip(numbers_of(outcome, *scores), scores.values(), strict=True))}"
        return Announcement(key, self._say("score" if scores else "no_score", scores=told), length="full")

    def token_words(
        self, outcome: Outcome, ruled: RuledRound, token: str, taken_from: str | None = None
    ) -> str:
        """A token's name, or else its colour and whose side it is on. Players cannot see the picture."""
        if token == fixed_moose(outcome.game):
            return self._say("moose")
        if name := outcome.token_names.get(token):
            return name
        colour = f"colour_{outcome.game.colours.get(token)}"
        noun = phrase(colour if colour in WORDS.phrases else "a_token", self.language)
        pressed = (each.press.place for each in ruled.presses if each.press.token == token)
        place = next(filter(None, pressed), outcome.game.positions.get(token))
        if taken_from or place is None or not (outcome.seats and outcome.game.positions):
            return noun
        side = _side_of(place, outcome)
        return self._say("on_side" if side else "in_middle", token=noun, name=side)

    def _say(self, key: str, name: str | tuple[str, ...] | None = None, **values: object) -> str:
        names = (name,) if isinstance(name, str) else name or ()
        values["name"] = listed(tuple(shown_name(each, self.language) for each in names), self.language)
        if isinstance(owner := values.get("owner"), str):
            values["owner"] = shown_name(owner, self.language)
        return self.words.say(self.language, f"say_{key}", **values)


def romanised(text: str) -> str:
    return text.translate(ROMANISED)


def numbers_of(outcome: Outcome, *players: str) -> tuple[int, ...]:
    """The players' indices in the order of the set-up page, which stay the same when somebody joins."""
    order = list(dict.fromkeys((*outcome.seats, *outcome.players)))
    return tuple(map(order.index, players))


def _side_of(place: Place, outcome: Outcome) -> str | None:
    """The player toward whom a place lies from the middle of the tokens. None if it is the middle."""
    places = outcome.game.positions.values()
    middle = median(x for x, _ in places), median(y for _, y in places)
    if math.dist(place, middle) < BESIDE_MOOSE * median(math.dist(each, middle) for each in places):
        return None
    angle = math.atan2(place[0] - middle[0], middle[1] - place[1])
    return max(outcome.seats, key=lambda player: math.cos(angle - math.tau * outcome.seats[player] / HOURS))
