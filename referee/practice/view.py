"""A practice as the page shows it and the voice tells it, in values that need no vision library."""

from dataclasses import dataclass
from typing import Literal

from referee.languages import Language, Words
from referee.practice.steps import Prompt, Step
from referee.practice.verdict import Verdict
from referee.seats import shown_name

Stage = Literal["roll_call", "first_card", "under_way", "over"]


@dataclass(frozen=True)
class Target:
    """The token that a prompt is about."""

    place: tuple[int, int]
    width_px: int
    jpeg: bytes


@dataclass(frozen=True)
class CardShown:
    step: int
    jpeg: bytes
    token_jpegs: tuple[bytes, ...]  # of what was read on it


@dataclass(frozen=True)
class PracticeView:
    run: int  # it differs from one practice to the next
    stage: Stage
    called: str | None  # whose turn it is in the roll call
    players: tuple[str, ...]  # by seat
    prompts: tuple[Prompt, ...]
    steps: tuple[Step, ...]  # those that are done
    target: Target | None
    cards: tuple[CardShown, ...]
    verdict: Verdict | None
    has_report: bool

    @property
    def prompt(self) -> Prompt:
        return self.prompts[len(self.steps)]


@dataclass(frozen=True)
class PracticeWording:
    words: Words
    language: Language
    view: PracticeView

    def headline(self) -> str:
        view = self.view
        if view.verdict:
            return self._say(view.verdict.grade)
        if view.stage == "roll_call":
            return self._say("called", name=view.called) if view.called else self._say("roll_call")
        if view.prompt.kind == "card":
            return self._say(f"ask_card_{len(view.steps) + 1}")
        return self._say(f"ask_{view.prompt.kind}", **self._names(view.prompt))

    def hint(self) -> str:
        view = self.view
        return self._say(f"how_{view.prompt.kind if view.stage == 'under_way' else view.stage}")

    def told(self, step: Step) -> str:
        """What the referee saw."""
        if step.prompt.kind == "card" and step.seen.card:
            return self._say("card_read", n=len(step.seen.card))
        if step.mark != "right":
            return self._say(f"saw_{step.mark}")
        gap = self._say("gap", ms=round(1000 * step.seen.gap_s)) if step.seen.gap_s else ""
        return self._say(f"saw_{step.prompt.kind}", **self._names(step.prompt), gap=gap)

    def tallies(self, verdict: Verdict) -> list[str]:
        return [
            self._say(f"tally_{each.kind}", right=each.right, asked=each.asked) for each in verdict.tallies
        ]

    def change(self, verdict: Verdict) -> str:
        """The one that would help most."""
        if fault := verdict.camera_fault:
            return self.words.say(self.language, f"tip_{fault}")
        return self._say(f"change_{verdict.trouble or verdict.grade}")

    def spoken(self) -> tuple[str, str, str | None]:
        """What the voice says now: a key that changes when it is to be said, the text, and a chime."""
        view = self.view
        if verdict := view.verdict:
            sentences = [self.headline(), ", ".join(self.tallies(verdict)), self.change(verdict)]
            text = " ".join(f"{each.rstrip('.')}." for each in sentences if each)
            return f"{view.run}.{verdict.grade}", text, "won" if verdict.grade == "pass" else "question"
        key = f"{view.run}.{view.stage == 'roll_call'}.{len(view.steps)}"
        if not view.steps:
            # The roll call itself calls each player by name.
            return key, self._say("roll_call") if view.stage == "roll_call" else self.headline(), None
        is_new = view.prompt.kind not in {step.prompt.kind for step in view.steps}
        chime = "good" if view.steps[-1].mark in ("right", "unchecked") else "warning"
        return key, f"{self.headline()}. {self.hint()}" if is_new else self.headline(), chime

    def _names(self, prompt: Prompt) -> dict[str, str]:
        names = [shown_name(self.view.players[seat], self.language) for seat in prompt.seats]
        return {"name": names[0], "second": names[-1]}

    def _say(self, key: str, /, **values: object) -> str:
        return self.words.say(self.language, f"practice_{key}", **values)
