"""How a practice went, and the one change that would help most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from referee.practice.steps import Kind, Mark, Prompt, Step

Grade = Literal["pass", "unchecked", "nearly", "fail"]

NEARLY = 0.75  # the share of each kind of step that must be right


@dataclass(frozen=True)
class Tally:
    kind: Kind
    right: int
    asked: int


@dataclass(frozen=True)
class Verdict:
    """Only a practice in which all was right, seen by a camera without a fault, is a pass."""

    grade: Grade
    tallies: tuple[Tally, ...]
    camera_fault: str | None  # the kind of advice on the picture; it comes before any other change
    trouble: Mark | Literal["no_seats", "unfinished"] | None

    @classmethod
    def of(cls, prompts: Sequence[Prompt], steps: Sequence[Step], camera_faults: Sequence[str]) -> "Verdict":
        """There are no `prompts` if the roll call failed. Those beyond the `steps` count as not right."""
        asked = Counter(prompt.kind for prompt in prompts)
        marks = Counter((step.prompt.kind, step.mark) for step in steps)
        tallies = tuple(
            Tally(kind, marks[kind, "right"], asked[kind]) for kind in get_args(Kind) if asked[kind]
        )
        fault = next(iter(camera_faults), None)
        if not prompts:
            return cls("fail", (), fault, "no_seats")
        wrong = Counter(step.mark for step in steps if step.mark not in ("right", "unchecked"))
        if not (wrong or fault or len(steps) < len(prompts)):
            return cls("unchecked" if marks["card", "unchecked"] else "pass", tallies, None, None)
        is_near = all(each.right + marks[each.kind, "unchecked"] >= NEARLY * each.asked for each in tallies)
        grade: Grade = "nearly" if is_near else "fail"
        if wrong:
            return cls(grade, tallies, fault, wrong.most_common(1)[0][0])
        return cls(grade, tallies, fault, "unfinished" if len(steps) < len(prompts) else None)

    def as_json(self) -> dict[str, object]:
        tallies = {str(each.kind): {"right": each.right, "of": each.asked} for each in self.tallies}
        return {"verdict": self.grade, **tallies, "change": self.camera_fault or self.trouble}
