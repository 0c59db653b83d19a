from pathlib import Path

from tests.vision.interpret.scripted import ANN, BOB, LAYOUT, Table
from vision.states import FrameState
from vision.trace import TraceWriter, Weighed, read_trace

HERE = Path(__file__).parent


def raced():
    return [
        LAYOUT,
        *list(Table().press(ANN, "left", "key", 1, 2).press(BOB, "left", "key", 1.1, 2).states(3))[::15],
    ]


def test_a_trace_of_format_1_opens_with_its_resting_hands_and_its_signs():
    layout, *frames, weighed = read_trace(HERE / "format-1" / "trace.jsonl.gz")
    assert layout == LAYOUT
    assert [frame.at_s for frame in frames if any(hand.resting for hand in frame.hands)] == [0.5, 2.5, 3.0]
    assert isinstance(weighed, Weighed) and weighed.is_press and weighed.signs["abrupt"] > 0


def test_a_trace_of_format_2_opens_with_its_contacts():
    lines = read_trace(HERE / "format-2" / "trace.jsonl.gz")
    first, second = next(line.contacts for line in lines if isinstance(line, FrameState) and line.contacts)
    assert (first.token, first.landed_s, first.rivals[0].contact) == ("key", 1, second.id)


def test_what_is_written_is_read_again(tmp_path):
    writer = TraceWriter(tmp_path / "trace.jsonl.gz")
    for line in raced():
        writer.write(line)
    writer.close()
    assert list(read_trace(tmp_path / "trace.jsonl.gz")) == raced()
