"""A round in at most twelve words."""

from hypothesis import given, settings
from hypothesis import strategies as st

from referee.live.announcements import Announcer
from referee.live.briefing import briefing
from referee.live.pieces import COLOURS, PHRASES, name_piece
from referee.live.voices import CLIP_NAME
from tests.referee.lines import doubt, line, outcome_of, play, press, ruling, wins
from tests.referee.live.test_announcements import TABLE, WORDS, race

THREE = ("Ann", "Bob", "Cleo")


def brief(*rounds, language="en", **head):
    return briefing(Announcer(WORDS, language), outcome_of(*rounds, **TABLE | head))


def said(*rounds, **choices):
    return " ".join(each.text for each in brief(*rounds, **choices))


def test_actions_come_first_then_races_then_who_turns_next():
    busy = play(
        "moose key",
        press("Bob", "key"),
        press("Cleo", "key", 1.2),
        press("Cleo", "moose", 1.1, hand="left"),
        press("Ann", "moose", 1.3),
    )
    game = wins("Ann", "pear"), busy
    assert said(*game) == "Ann, return one. key: Bob first. Moose: Cleo first. Next: Cleo."
    assert (
        said(*game, language="uk")
        == "Ann, поверніть жетон. key: Bob раніше. Лось: Cleo раніше. Відкриває Cleo."
    )
    assert [each.chimes for each in brief(*game)] == [("warning",), (), (), ()]


def test_what_each_kind_of_round_brings():
    assert said(wins("Bob", "key")) == "Next: Bob."
    assert said(race("t01", 0)) == "Red: Ann, Bob, too close. Next: Bob."
    assert said(race("t02", 0), ruling(1, "t02", "Ann")) == "Ann first. Next: Bob."
    assert said(wins("Ann", "key"), wins("Bob", "key")) == "key: Bob steals. Next: Cleo."
    assert said(play("key", press("Bob", "key", three_fingers=False))) == "Bob, no press. Next: Bob."
    assert said(play("key", doubt())) == "Not seen. Next: Bob."
    assert said(race("key"), line("void_round", round=1)) == "The round is void. Next: Bob."
    assert said(race("key"), target=1) == "key: Bob first."


def test_a_house_rule_is_named_only_where_it_decides():
    near = play("key", press("Bob", "key", margin=0.05), press("Ann", "key", 1.01, margin=0.05))
    assert said(near, close_calls="likeliest").startswith("key: Bob is likelier.")
    assert said(near, close_calls="nobody").startswith("key: a tie.")
    assert said(race("key"), children=["Ann"]).startswith("key: Ann, by head start.")
    assert said(race("key"), children=["Bob"]).startswith("key: Bob first.")


def test_two_tokens_of_one_colour_are_told_apart_by_their_places():
    presses = [press("Bob", "t01"), press("Ann", "t01", 1.1)]
    presses += [press("Ann", "t02", hand="left"), press("Bob", "t02", 1.2, hand="left")]
    told = said(play("t01 t02", *presses), colours={"t01": "red", "t02": "red"})
    assert told == "red token on Ann's side: Bob first. Next: Bob."


def test_a_fine_that_does_not_fit_is_not_passed_over():
    renamed = line("rename", player="Ann", name=" ".join("abcdefghijk"))
    assert said(wins("Ann", "key"), race("moose"), renamed) == "See the screen."


def test_a_sentence_is_pieced_together_in_its_language_s_order():
    race_call, next_call = brief(race("t01"), language="uk")
    bob = name_piece("BOB").clip
    assert [piece.clip for piece in race_call.pieces] == ["uk-red", bob, "uk-first"]
    assert [(piece.text, piece.chime) for piece in next_call.pieces] == [("Відкриває", None), ("Bob", 1)]
    for key in PHRASES + COLOURS:
        for text in WORDS.phrases[f"short_{key}"].values():
            assert sum(any(map(str.isalpha, side)) for side in text.split("{name}")) == 1


RACED = ("moose", "key", "t01", "t02", "t03")
PRESSES = st.lists(
    st.tuples(
        st.sampled_from(THREE),
        st.sampled_from(RACED),
        st.sampled_from((1.0, 1.2, 1.4)),
        st.sampled_from(("left", "right")),
    ),
    max_size=7,
)


@settings(max_examples=60)
@given(PRESSES, st.booleans(), st.integers(1, 6), st.sampled_from((3, 7)), st.sampled_from(("en", "uk")))
def test_no_round_takes_over_twelve_words_or_hides_an_action(
    presses, has_moose, name_words, target, language
):
    lines = [press(player, token, at, hand=hand) for player, token, at, hand in presses]
    renamed = line("rename", player="Bob", name=" ".join(["Боб"] * name_words))
    rounds = wins("Ann", "key", "pear"), wins("Bob", "duck"), play(" ".join(RACED[not has_moose :]), *lines)
    outcome, announcer = outcome_of(*rounds, renamed, **TABLE, target=target), Announcer(WORDS, language)
    told = [*briefing(announcer, outcome), *filter(None, [announcer.of_win(outcome)])]
    assert 0 < sum(len(each.text.split()) for each in told) <= 12
    assert all(CLIP_NAME.fullmatch(piece.clip) for each in told for piece in each.pieces if piece.clip)
    last = outcome.rounds[-1]
    if not outcome.winners and (any(fine.due for fine in last.penalties) or outcome.open_calls):
        assert told[0].chimes in (("warning",), ("question",))
