"""The state of a game in words: the banner, and each call's verdict."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from markupsafe import Markup, escape

from referee.labels import captioner, labeller
from referee.languages import Language, Words
from referee.live.status import Status
from referee.live.store import GameSnapshot
from referee.options import Options
from referee.record.events import RECORD_FORMAT, Game, NameToken
from referee.rules.outcome import Amendment, Call, RuledRound
from referee.seats import shown_name, with_names_shown
from referee.words import Label, Part, decided_by, house_rules, listed, phrase, say


def stage_of(game: GameSnapshot | None, status: Status | None) -> str:
    """What the referee is waiting for: the first stage in the list that applies."""
    outcome = game.outcome if game else None
    latest_calls = outcome.rounds[-1].calls if outcome and outcome.rounds else ()
    stages = {
        "unfinished": status is None and outcome and outcome.is_unfinished,
        "won": outcome and outcome.winners,
        "review": status is None,
        "practice": status and status.practice and (status.connected or status.ended),
        "ended": status and status.ended,
        "lost": status and not status.connected,
        "catching_up": status and status.catching_up,
        "racing": outcome and outcome.racing,
        "paused": status and status.paused,
        "tied": any(call.is_open for call in latest_calls),
        "looking": status and status.phase == "looking",
        "first_card": not (outcome and (outcome.next_leader or outcome.rounds)),
        "collecting": status and status.phase == "collecting",
    }
    return next((stage for stage, applies in stages.items() if applies), "ready")


@dataclass(frozen=True)
class GameWording:
    words: Words
    language: Language
    game: GameSnapshot | None

    def t(self, key: str, *players: str, **values: object) -> str:
        """The phrase's `name` is the players, as people read their names."""
        name = listed(tuple(shown_name(player, self.language) for player in players), self.language)
        return self.words.say(self.language, key, name=name, **values)

    def headline(self, stage: str, status: Status | None = None) -> str:
        outcome = self.game.outcome if self.game else None
        if stage == "first_card" and not outcome and status and (called := status.seating.called):
            return self.t("stage_roll_call", called.name)
        if stage in ("ready", "collecting") and outcome and not outcome.next_leader:
            return self.t(f"stage_{stage}_unknown")
        names = (outcome.winners or (outcome.next_leader or "",)) if outcome else ()
        return self.t(f"stage_{stage}", *names, n=len(names))

    def rules_in_words(self, of: Game | Options) -> list[str]:
        """The house rules of a game, or those that are chosen for the next."""
        if isinstance(of, Options):
            of = of.house_rules_in(Game(RECORD_FORMAT, tuple(player.name for player in of.players), ()))
        return [with_names_shown(rule, self.language) for rule in house_rules(of, self.language)]

    def verdict(self, call: Call | None) -> str:
        if call is None:
            return self.t("unpressed")
        if call.is_open:
            return self.t("too_close_between", *call.tied)
        if call.player is None:
            return self.t("not_seen" if call.reason == "unrefereed" else "nobody")
        return self.t(f"verdict_{call.effect}", call.player)

    def decided_by(self, call: Call) -> str:
        likeliest = call.likeliest and shown_name(call.likeliest, self.language)
        return decided_by(replace(call, likeliest=likeliest), self.language)

    def reason(self, call: Call, ruled: RuledRound) -> Markup:
        if (call.reason, call.effect) != ("alone", "won"):
            return self.tell(call)
        reaction_s = next(p.reaction_s for p in ruled.presses if p.press.token == call.token and not p.void)
        return escape(self.t("alone", ms=round(reaction_s * 1000)))

    def tell(self, part: Part) -> Markup:
        """The rules' own sentence, with each token's picture in it."""
        if isinstance(part, Amendment) and isinstance(part.correction, NameToken):
            # The name is plain text here, even if it is some token's id.
            return self.picture(part.correction.token) + f" {say(part, self.language, self.label)}"
        pieces = self._names.split(say(part, self.language))
        # Between the names may stand a former one, such as "Player 1".
        return Markup("").join(
            self._name(piece) if n % 2 else with_names_shown(piece, self.language)
            for n, piece in enumerate(pieces)
        )

    def picture(self, token: str) -> Markup:
        if not self.game or token not in self.game.token_jpegs:
            return Markup('<span class="token">{}</span>').format(self.caption(token))
        source = f"/pictures/{self.game.tag}/token/{self.game.record.game.tokens.index(token)}"
        return Markup('<img class="token" src="{0}" alt="{1}" title="{1}">').format(
            source, self.caption(token)
        )

    @cached_property
    def label(self) -> Label:
        return labeller(self.game.outcome, self.language) if self.game else str

    @cached_property
    def caption(self) -> Label:
        return captioner(self.game.outcome, self.language) if self.game else str

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """Matches tokens' and players' names, so that part of a player's name is never taken for a token."""
        names = (*self.game.outcome.players, *self.game.record.game.tokens) if self.game else ()
        longest_first = sorted(names, key=len, reverse=True)
        return re.compile(rf"(?<!\w)({'|'.join(map(re.escape, longest_first))})(?!\w)")

    def _name(self, name: str) -> Markup:
        if not self.game or name in self.game.outcome.players:
            return Markup("<bdi>{}</bdi>").format(shown_name(name, self.language))
        if name not in self.game.token_jpegs:
            return escape(self.label(name))
        called = self.game.outcome.token_names.get(name)
        return self.picture(name) + (f" {phrase('token_name', self.language, name=called)}" if called else "")
