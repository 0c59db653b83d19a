"""A round's announcement in the few words that fit before the next card.

First comes what needs an action, then who won a race, and then who turns next.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from referee.live.announcements import SPOKEN_VOIDS, Announcement, Announcer, numbers_of
from referee.live.pieces import COLOURS, Piece, in_pieces, name_piece, phrase_piece
from referee.rules.outcome import Call, Outcome, RuledRound
from referee.rules.round import fixed_moose
from referee.seats import shown_name

MOST_WORDS = 12  # about five seconds of speech


def briefing(announcer: Announcer, outcome: Outcome) -> list[Announcement]:
    """For the last round as it is now ruled. After a win, it leaves room for the winner's announcement."""
    if not outcome.rounds:
        return []
    sentences = _Sentences(announcer, outcome, outcome.rounds[-1])
    if won := announcer.of_win(outcome):
        said = _fitting(sentences.races(), MOST_WORDS - _length([won]))
    elif _length(actions := sentences.actions()) <= MOST_WORDS:
        said = _fitting([*actions, *sentences.doubt(), *sentences.races(), *sentences.next()], MOST_WORDS)
    else:
        the_rest = sentences.say("screen", signal="warning")
        said = [*_fitting(actions, MOST_WORDS - _length([the_rest])), the_rest]
    # Chimes take time too.
    return [*said[:1], *(replace(each, chimes=()) for each in said[1:])]


def _length(said: Sequence[Announcement]) -> int:
    return sum(len(each.text.split()) for each in said)


def _fitting(wanted: Sequence[Announcement], most_words: int) -> list[Announcement]:
    said: list[Announcement] = []
    for each in wanted:
        if _length([*said, each]) <= most_words:
            said.append(each)
    return said


@dataclass(frozen=True)
class _Sentences:
    announcer: Announcer
    outcome: Outcome
    ruled: RuledRound

    def actions(self) -> list[Announcement]:
        return [self.say("void", signal="warning")] if self.ruled.void else list(self._actions())

    def doubt(self) -> list[Announcement]:
        doubts = self.ruled.open_doubts
        token = doubts[0].token if len(doubts) == 1 else None
        return [self.say("doubt", (), token, "question")] if doubts and not self.ruled.void else []

    def races(self) -> list[Announcement]:
        """The closest first, since those are disputed. A fine has already told who lost on the Moose."""
        calls = sorted(self.ruled.calls, key=lambda call: (call.effect == "safe", call.gap_s or 0))
        told = ((call, key) for call in calls if (key := _result_of(call)))
        return [self.say(key, [call.player] if call.player else [], call.token) for call, key in told]

    def next(self) -> list[Announcement]:
        leader = self.outcome.next_leader
        return [replace(self.say("next", [leader]), chimes=())] if leader else []

    def say(
        self, key: str, players: Sequence[str] = (), token: str | None = None, signal: str | None = None
    ) -> Announcement:
        words, language = self.announcer.words, self.announcer.language
        numbers = numbers_of(self.outcome, *players)
        names = [name_piece(shown_name(p, language), n) for p, n in zip(players, numbers, strict=True)]
        text = words.say(language, f"short_{key}", name=", ".join(name.text for name in names))
        pieces = in_pieces(words, language, key, names, signal)
        if about := token and self._token(token):
            text, pieces = f"{about.text}: {text}", (about, *pieces)
        elif not names:
            text = text.capitalize()
        chimes = (signal,) if signal else numbers
        return Announcement(
            f"{self.ruled.number}.short.{key}.{token}.{numbers}", text, chimes, pieces, "short"
        )

    def _actions(self) -> Iterator[Announcement]:
        fines = [each for each in self.ruled.penalties if each.reason != "paid_unrefereed"]
        for due in (2, 1):
            if players := [fine.player for fine in fines if fine.due == due]:
                yield self.say(f"fine_{due}", players, signal="warning")
        for call in self.ruled.calls:
            if call.is_open:
                yield self.say("close", call.tied, call.token, "question")
        voided = (p.press.player for p in self.ruled.presses if p.void in SPOKEN_VOIDS and p.on_card)
        if players := list(dict.fromkeys(voided)):
            yield self.say("no_press", players, signal="warning")

    def _token(self, token: str) -> Piece | None:
        """One word if that tells it from the others that are spoken of, and otherwise its place too."""
        others = (c.token for c in self.ruled.calls if c.token != token and (c.is_open or _result_of(c)))
        word = self._word_for(token)
        if any(word in (None, self._word_for(other)) for other in others):
            return Piece(
                self.announcer.token_words(self.outcome, self.ruled, token), word.clip if word else None
            )
        return word

    def _word_for(self, token: str) -> Piece | None:
        words, language = self.announcer.words, self.announcer.language
        if token == fixed_moose(self.outcome.game):
            return phrase_piece(words, language, "moose")
        colour = self.outcome.game.colours.get(token)
        word = phrase_piece(words, language, colour) if colour in COLOURS else None
        name = self.outcome.token_names.get(token)
        # Nobody records 45 names, so a recorded voice goes by the colour.
        return Piece(name, word.clip if word else None) if name else word


def _result_of(call: Call) -> str | None:
    """The key of the phrase, which names a house rule that decided. None if nobody disputes the call."""
    if call.reason == "nobody":
        return "nobody"
    if call.player is None or call.reason in ("unrefereed", "settled"):
        return None
    if call.reason == "likeliest":
        return "likelier"
    is_later = call.reason == "first" and call.presses[0].at_s > min(press.at_s for press in call.presses)
    if is_later and call.player in dict(call.head_starts_s):
        return "ahead"
    if call.effect == "stolen":
        return "steal"
    return "first" if call.reason in ("first", "ruled") else None
