"""The photo finish: why one hand was first on a token. The replay and the table page both show it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from markupsafe import Markup

from referee.record.events import Press
from referee.record.evidence import EvidenceReader, Finish, FrameCrop, RoundEvidence, TableEvidence
from referee.replay.hands import HandLabel, hand_labels, proving_frame
from referee.replay.layout import Scale, polyline
from referee.replay.markup import asset, colour_classes, templates, wording
from referee.rules.outcome import Call, Outcome, RuledRound

# The chart, in its own units: curves on top, then a lane for each hand, then the sound.
WIDTH, SIDE, CURVES_HEIGHT, LANE_HEIGHT, SOUND_HEIGHT, AXIS_HEIGHT = 420, 16, 110, 26, 50, 24
# Enough of the approach to see each hand slow down, and a little of the rest that follows.
BEFORE_MS, AFTER_MS = 120, 60


@dataclass(frozen=True)
class Lane:
    press: Press
    after_ms: float  # since the earliest landing
    margin_ms: float
    y: float
    curve: str


@dataclass(frozen=True)
class Shot:
    picture: FrameCrop
    after_ms: float


@dataclass(frozen=True)
class FinishView:
    call: Call
    x: Scale  # from milliseconds after the earliest landing
    lanes: tuple[Lane, ...]
    shots: tuple[Shot, ...]
    curves_height: float
    wave: str
    wave_y: float
    height: float
    labels: list[HandLabel]
    proof: int  # the shot that is shown first
    is_cut_short: bool  # the frames do not show both hands down, as when a person added one


def finish_css() -> str:
    return asset("finish.css")


def finish_js() -> str:
    return asset("finish.js")


def render_finish(outcome: Outcome, round_number: int, token: str, evidence: EvidenceReader) -> Markup:
    """Empty unless several players pressed that token."""
    for ruled in outcome.rounds:
        if ruled.number == round_number and (call := ruled.call_on(token)) and call.is_contested:
            return finish_markup(outcome, ruled, call, evidence.round(round_number), evidence.table())
    return Markup()


def finish_markup(
    outcome: Outcome, ruled: RuledRound, call: Call, seen: RoundEvidence | None, table: TableEvidence | None
) -> Markup:
    view = _view(outcome, ruled, call, seen, table)
    template = templates().get_template("finish.html")
    return Markup(
        template.render(wording(outcome), view=view, width=WIDTH, colours=colour_classes(outcome.players))
    )


def _view(
    outcome: Outcome, ruled: RuledRound, call: Call, seen: RoundEvidence | None, table: TableEvidence | None
) -> FinishView:
    presses = [p.press for p in ruled.presses if p.press.token == call.token and p.void is None]
    finish = next((f for f in (seen.finishes if seen else ()) if f.token == call.token), Finish(call.token))
    zero_s = presses[0].at_s
    shots = tuple(Shot(frame, (frame.at_s - zero_s) * 1000) for frame in finish.frames)
    x = _time_scale(presses)
    curves = list(_curves(presses, seen, x, outcome.recorded_as))
    top = CURVES_HEIGHT if any(curves) else 0
    lanes = tuple(
        Lane(press, (press.at_s - zero_s) * 1000, press.margin_s * 1000, top + LANE_HEIGHT * (n + 0.8), curve)
        for n, (press, curve) in enumerate(zip(presses, curves, strict=True))
    )
    wave_y = lanes[-1].y + LANE_HEIGHT / 2 + SOUND_HEIGHT / 2
    wave = _wave(finish, zero_s, x, wave_y)
    height = wave_y + (SOUND_HEIGHT if wave else -SOUND_HEIGHT) / 2 + AXIS_HEIGHT
    proof = proving_frame(call, [frame.at_s for frame in finish.frames]) if shots else 0
    size_px = table.size_px if table else None
    last = finish.frames[-1] if shots else None
    labels = hand_labels(outcome, call, last.box, size_px, last.at_s) if last else []
    is_cut_short = bool(shots) and not finish.shows(call.moments_s)
    return FinishView(call, x, lanes, shots, top, wave, wave_y, round(height), labels, proof, is_cut_short)


def _time_scale(presses: list[Press]) -> Scale:
    zero_s = presses[0].at_s
    earliest_ms = min(press.at_s - press.margin_s - zero_s for press in presses) * 1000
    latest_ms = max(press.at_s + press.margin_s - zero_s for press in presses) * 1000
    return Scale(earliest_ms - BEFORE_MS, latest_ms + AFTER_MS, SIDE, WIDTH - SIDE)


def _curves(
    presses: list[Press], seen: RoundEvidence | None, x: Scale, recorded_as: Mapping[str, str]
) -> Iterator[str]:
    approaches = {(a.player, a.hand, a.token): a.points for a in (seen.approaches if seen else ())}
    tracks = [
        [
            ((at_s - presses[0].at_s) * 1000, left)
            for at_s, left in approaches.get((recorded_as[p.player], p.hand, p.token), ())
        ]
        for p in presses
    ]
    highest = max((left for track in tracks for ms, left in track if x.covers(ms)), default=0)
    y = Scale(0, highest, CURVES_HEIGHT - 4, 22)
    for track in tracks:
        yield polyline((x(ms), y(left)) for ms, left in track if x.covers(ms))


def _wave(finish: Finish, zero_s: float, x: Scale, middle: float) -> str:
    times_ms = (
        (finish.sound_from_s + n * finish.sound_step_s - zero_s) * 1000
        for n in range(len(finish.sound_peaks))
    )
    peaks = [(x(ms), peak) for ms, peak in zip(times_ms, finish.sound_peaks, strict=True) if x.covers(ms)]
    swing = Scale(0, max((peak for _, peak in peaks), default=0), 0.5, SOUND_HEIGHT / 2 - 2)
    upper = [(at, middle - swing(peak)) for at, peak in peaks]
    return polyline([*upper, *((at, 2 * middle - y) for at, y in reversed(upper))])
