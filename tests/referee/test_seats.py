import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.errors import BadInput
from referee.seats import Player, parse_players


@pytest.mark.parametrize(
    "typed",
    [
        "Ann@6,Bob@7.5",
        " Ann @ 6 , Bob @ 7.5 , ",
        "Ann@6;Bob@7,5",
        "Ann@6,0,Bob@7,5",
        "Ann@06,Bob@7:30",
        "'Ann@6,Bob@7.5'",
        "\ufeffAnn@6\r\nBob@7.50\u00a0",
    ],
)
def test_as_people_type_it(typed):
    assert parse_players(typed) == (Player("Ann", 6), Player("Bob", 7.5))


def test_players_come_clockwise_from_the_first():
    names = [player.name for player in parse_players("Ann@6,Cleo@2,Андріи\u0306 К.@12,7@10")]
    assert names == ["Ann", "7", "Андрій К.", "Cleo"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "2 to 24"),
        ("Ann@6", "2 to 24"),
        (",".join(f"P{n}@{n / 4}" for n in range(25)), "2 to 24"),
        ("Ann,Bob", "one name and one seat"),
        ("@6,Bob@12", "one name and one seat"),
        ("Ann@6 Bob@12,Cleo@3", "one name and one seat"),
        ("Ann@@6,Bob@12", "one name and one seat"),
        *(
            (f"Ann@{seat},Bob@3", "not a clock position")
            for seat in ("", "13", "-1", "nan", "inf", "1e1", "six")
        ),
        ("Ann@6,ann@12", "twice"),
        ("Ann@0,Bob@12", "both"),
        ("A\x1b[2J@6,Bob@12", "cannot be shown"),
        ("A" * 101 + "@6,Bob@12", "over 100"),
        ("Ann@6," * 100_000, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_name_the_cause(typed, cause):
    with pytest.raises(BadInput, match=cause):
        parse_players(typed)


pieces = st.sampled_from(["Ann@6,", "Bob@12,", "@", ",", "7", ".", ":30", " ", "Оля"]) | st.text(max_size=2)


@settings(max_examples=400)
@given(st.lists(pieces, max_size=8).map("".join))
def test_fuzzed_text_gives_distinct_players_or_one_line(typed):
    try:
        players = parse_players(typed)
    except BadInput as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert len({p.name for p in players}) == len({p.clock % 12 for p in players}) == len(players) >= 2
