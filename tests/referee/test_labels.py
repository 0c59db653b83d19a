"""People never see a token's number."""

import io
import re

import pytest
from PIL import Image, ImageDraw

from referee.account import account
from referee.labels import captioner, labeller
from referee.languages import LANGUAGES
from referee.record.evidence import EvidenceReader
from referee.replay.page import render_replay
from referee.rules.game import rule
from referee.seeing.token_names import colours_of
from tests.referee.lines import doubt, give_back, line, play, press, record_of, ruling, take

IDS = [f"t{n:02}" for n in range(1, 46)]
HEAD = {
    "tokens": IDS,
    "moose": "t23",
    "positions": {token: (n % 9 * 100, n // 9 * 100) for n, token in enumerate(IDS)},
    "colours": {"t01": "red", "t44": "blue", "t45": "blue"},
}


def test_a_token_goes_by_its_name_or_else_by_colour_and_place():
    outcome = rule(record_of(line("name_token", token="t02", name="pear"), **HEAD))
    assert list(map(labeller(outcome), ("t01", "t02", "t23", "t45"))) == [
        "the red token at the top left",
        "pear",
        "the Moose",
        "blue token no. 2 at the bottom right",
    ]
    assert labeller(outcome, "uk")("t01") == "червоний жетон угорі ліворуч"
    assert (labeller(outcome, "uk")("t02"), captioner(outcome, "uk")("t02")) == ("жетон «pear»", "pear")
    for language in LANGUAGES:
        assert len(set(map(labeller(outcome, language), IDS))) == len(IDS)


def test_neither_the_terminal_nor_the_replay_page_shows_an_id():
    tie = press("Ann", "t03"), press("Bob", "t03")
    record = record_of(
        play("t01 t03", press("Bob", "t01", hand="left"), *tie, doubt("t05"), then=[take("Ann", "t09")]),
        play("t23", press("Ann", "t23"), then=[give_back("Bob", "t01")]),
        line("notice", at=25, kind="token_lost", text="t07 is lost."),
        ruling(2, "t08", "Ann"),
        line("fix_object", round=2, token="t04", on_card=True),
        line("catch_up", round=2, owners={"t06": "Bob"}),
        **HEAD,
    )
    for text in (account(rule(record)).plain, "".join(render_replay(record, EvidenceReader()))):
        assert "the red token at the top left" in text
        assert re.findall(r"\bt\d\d\b", text) == []


@pytest.mark.parametrize(
    ("ink", "word"), [("#d02020", "red"), ("#2050d0", "blue"), ("#704018", "brown"), ("#444", None)]
)
def test_the_colour_is_the_pictures_and_not_the_cloths_or_the_lamps(ink, word):
    token = Image.new("RGB", (96, 96), "#20a040")
    ImageDraw.Draw(token).circle((48, 48), 40, "#f0d8b0")
    ImageDraw.Draw(token).circle((48, 48), 16, ink)
    token.save(jpeg := io.BytesIO(), "JPEG")
    assert colours_of({"t01": jpeg.getvalue()}).get("t01") == word
