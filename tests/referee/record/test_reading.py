import json
from contextlib import suppress
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import BadInput
from referee.record.events import Event, Press
from referee.record.evidence import EvidenceReader
from referee.record.reading import LARGEST_RECORD_BYTES, parse_event, parse_record, read_record
from referee.replay.page import render_replay
from referee.result import result_json
from referee.rules.game import rule
from tests.referee.lines import game, line, play, press, ruling, text_of

FORMAT_1 = Path(__file__).with_name("format-1") / "game.jsonl"
TEXT = text_of(play("key", press("Оля", "key")), head=game(["Оля", "Bob"]))
SAVED_AS = {
    "BOM": TEXT.encode("utf-8-sig"),
    "CRLF": TEXT.replace("\n", "\r\n").encode(),
    "CR": TEXT.replace("\n", "\r").encode(),
    "UTF-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "UTF-16 without a mark": TEXT.encode("utf-16-le"),
    "blank lines": ("\n" + TEXT.replace("\n", " \n\t\n")).encode(),
    "no last newline": TEXT.strip().encode(),
    "from a data frame": TEXT.replace('"format": 1', '"format": 1.0')
    .replace("}", ', "margin": null}')
    .encode(),
    "in other letter case": TEXT.replace('"press"', '" Press."')
    .replace('"hand": "right"', '"Hand": "RIGHT"')
    .encode(),
    "unknown keys": TEXT.replace('{"type"', '{"mood": {"a": [1]}, "type"').encode(),
}


@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_however_it_was_saved(data):
    record = parse_record(data)
    assert record == parse_record(TEXT.encode())
    assert record.events[1] == Press(11, "Оля", "right", "key")


def test_an_unknown_type_is_passed_over_with_a_warning():
    record = parse_record((TEXT + '{"type": "cheer"}\n').encode())
    assert (len(record.events), record.warnings) == (
        3,
        ("Line 5 is of an unknown type, and is passed over.",),
    )


BAD_LINES = {
    "not json": "not one JSON object",
    '{"type": "close", "at": ': "not one JSON object",
    "{“type”: “close”}": "curly quotes",
    "[1, 2]": 'with a "type"',
    '{"type": " "}': 'with a "type"',
    '{"type": "close"}': 'lacks the key "at"',
    '{"type": "close", "at": "soon"}': '"at" is wrong: expected a number, got text',
    '{"type": "close", "at": true}': '"at" is wrong',
    '{"type": "close", "at": NaN}': "NaN",
    '{"type": "close", "at": 1e999}': "out of range",
    '{"type": "notice", "at": 1, "kind": "\\ud800", "text": ""}': "not one JSON object",
    json.dumps(press("Zed", "key")): 'player "Zed"',
    json.dumps(press("Bob", "yak")): 'token "yak"',
    json.dumps(press("Bob", "key", hand="third")): '"hand" is wrong',
    json.dumps(press("Bob", "key", margin=-1)): '"margin" is wrong',
    json.dumps(ruling(2, "key", "Bob")): "has not begun",
    json.dumps(ruling(0, "key", "Bob")): '"round" is wrong',
    json.dumps(line("undo")): "no such correction",
    json.dumps(line("seat", player="Bob")): "already has a seat",
    json.dumps(game()): "second game",
    "[" * 100_000: "nested",
    '{"a":' * 100_000: "nested",
    json.dumps(line("notice", at=1, kind="", text="x" * 1_000_000)): "longer than",
}


@pytest.mark.parametrize(("bad", "cause"), BAD_LINES.items(), ids=lambda text: text[:40])
def test_a_bad_line_gets_its_number_and_cause(bad, cause):
    with pytest.raises(BadInput, match="line 5: ") as raised:
        parse_record(f"{TEXT}{bad}\n".encode())
    assert cause in str(raised.value)
    assert len(str(raised.value).splitlines()) == 2
    assert len(str(raised.value)) < 250


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        (game(format=2, players=[{}]), "Upgrade"),
        (game(format="1"), '"format": 1'),
        (game(["Ann"]), "at least two"),
        (game(["Ann", "Ann"]), "listed twice"),
        (game(map(str, range(25))), "length <= 24"),
        (game(moose="elk"), 'token "elk"'),
        (game(moose=None), "Moose rule"),
        (game(leader="Zed"), 'player "Zed"'),
        (press("Ann", "key"), "starts with"),
    ],
)
def test_a_bad_game_line(head, cause):
    with pytest.raises(BadInput, match=cause):
        parse_record(text_of(head=head).encode())


@pytest.mark.parametrize(("repeated", "most"), [(press("Bob", "key"), 1000), (ruling(1, "key", "Bob"), 5000)])
def test_presses_and_corrections_have_limits(repeated, most):
    with pytest.raises(BadInput, match=f"at most {most:,}"):
        parse_record((TEXT + f"{json.dumps(repeated)}\n" * (most + 1)).encode())


def test_files_that_are_no_records(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "ansi").write_bytes(TEXT.encode("cp1251"))
    (tmp_path / "lines").write_text(TEXT + "\n" * 100_000, "utf-8")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(LARGEST_RECORD_BYTES + 1)
    causes = {
        "empty": "is empty",
        "ansi": "UTF-8",
        "lines": "lines",
        "huge": "too large",
        "gone": "Cannot read",
        ".": "folder",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            read_record(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
@pytest.mark.parametrize("zeros", [b"", b"\0" * 64])
def test_a_last_line_may_be_cut_anywhere(encoding, zeros):
    last = json.dumps(line("catch_up", round=1, owners={"key": "Оля"}), ensure_ascii=False).encode(encoding)
    for length in range(1, len(last) - 1):
        record = parse_record(TEXT.encode(encoding) + last[:length] + zeros)
        assert (len(record.events), record.warnings) == (
            3,
            ("Line 5 was only half written, and is left out.",),
        )


def test_a_whole_last_line_with_a_slip_is_not_taken_for_a_cut_one():
    with pytest.raises(BadInput, match="line 5"):
        parse_record((TEXT + '{"type": "close", "at": 1,}').encode())


@pytest.mark.parametrize("fields", [{}, {"type": "cheer"}, game(), {"type": "void_round", "round": "1"}])
def test_only_sound_events_are_taken_from_a_page(fields):
    with pytest.raises(BadInput, match="cannot be added"):
        parse_event(fields)


def test_format_1_keeps_opening():
    record = read_record(FORMAT_1)
    records = [read_record(path) for path in FORMAT_1.parent.glob("*.jsonl")]
    assert {type(event) for each in records for event in each.events} == set(get_args(Event))
    assert rule(read_record(FORMAT_1.with_name("late-token.jsonl"))).holdings["Player 1"] == ("late",)
    assert rule(read_record(FORMAT_1.with_name("moose.jsonl"))).holdings["Ann"] == ("t01",)
    assert rule(record).holdings == {"Ann": ("duck",), "Cleo": ("bell",), "Bob": ("pear",)}


fuzz = settings(max_examples=250)
SOUND_LINES = [json.loads(text) for text in FORMAT_1.read_text("utf-8").splitlines()]
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["Ann", "moose", 1, 10**400])
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


def opens_or_is_refused(data):
    """Fails on any other exception."""
    with suppress(BadInput):
        record = parse_record(data)
        json.dumps(result_json(rule(record)), allow_nan=False)
        assert "".join(render_replay(record, EvidenceReader(FORMAT_1.with_suffix(".evidence")))).endswith(
            "</html>"
        )


@fuzz
@given(st.data())
def test_fuzzed_values(data):
    lines = [dict(each) for each in SOUND_LINES]
    victim = data.draw(st.sampled_from(lines))
    victim[data.draw(st.sampled_from(sorted(victim)))] = data.draw(values)
    opens_or_is_refused("\n".join(map(json.dumps, lines)).encode())


@fuzz
@given(st.lists(st.sampled_from(SOUND_LINES[1:]), max_size=30))
def test_fuzzed_order(lines):
    opens_or_is_refused("\n".join(map(json.dumps, [*SOUND_LINES[:2], *lines])).encode())


@fuzz
@given(st.integers(0, 2000), st.integers(0, 20), st.binary(max_size=8))
def test_fuzzed_bytes(start, length, noise):
    data = FORMAT_1.read_bytes()
    opens_or_is_refused(data[:start] + noise + data[start + length :])


def test_the_manual_has_a_true_example_and_every_type():
    manual = (Path(__file__).parents[3] / "docs" / "record.md").read_text("utf-8")
    example = manual.partition("```json")[2].partition("```")[0]
    (ruled,) = rule(parse_record(example.encode())).rounds
    assert (ruled.too_close, ruled.awards) == (("owl",), {"owl": "Ann"})
    assert all(kind.__struct_config__.tag in manual for kind in get_args(Event))
