import string

import pytest
from starlette.requests import Request

from referee.languages import Words
from referee.web.pages import language_of


@pytest.mark.parametrize(
    ("query", "headers", "language"),
    [
        ("", {}, "en"),
        ("", {"accept-language": "de-DE, uk-UA;q=0.9, en;q=0.8"}, "uk"),
        ("", {"accept-language": "uk", "cookie": "moose_lang=en"}, "en"),
        ("lang=uk", {"cookie": "moose_lang=en"}, "uk"),
        ("lang=fr", {}, "en"),
    ],
)
def test_the_link_beats_the_last_choice_which_beats_the_browser(query, headers, language):
    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    assert language_of(Request({"type": "http", "query_string": query.encode(), "headers": raw})) == language


def test_plurals():
    words = Words({"x": {"en": ["one", "many"], "uk": ["1", "2", "5"]}})
    assert [words.say("en", "x", n=n) for n in (0, 1, 21)] == ["many", "one", "many"]
    assert "".join(words.say("uk", "x", n=n) for n in (0, 1, 2, 4, 5, 11, 12, 21, 22, 111)) == "5122555125"


def blanks(phrase):
    text = phrase if isinstance(phrase, str) else "".join(phrase)
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize(
    "package",
    [
        "referee",
        "referee.replay",
        "referee.web",
        "referee.live",
        "referee.tournament",
        "referee.home",
        "referee.phone",
        "referee.practice",
    ],
)
def test_each_phrase_has_both_languages_with_the_same_blanks(package):
    for key, phrase in Words.of(package).phrases.items():
        if not key.startswith("note_"):  # their English comes from vision
            assert blanks(phrase["en"]) == blanks(phrase["uk"]), key
