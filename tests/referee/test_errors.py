"""Every error that the source can raise has words for each place, and pages keep to their own."""

import ast
import errno
import pickle
import re
import string
import tomllib
from functools import cache
from pathlib import Path

import pytest

import referee
from referee.errors import BadInput, error_words, explained
from referee.languages import LANGUAGES
from referee.words import WORDS
from tests.referee.foreign import foreign_words

ROOT = Path(referee.__file__).parents[1]
PHRASES = error_words().phrases
# Values that hold a library's English, a flag or an id. `why` is another error, which is worded in turn.
FOR_THE_TERMINAL = {"cause", "flag", "flags", "command", "token", "source", "folder", "out"}


@cache
def source_nodes():
    files = sorted(file for package in ("referee", "vision") for file in (ROOT / package).rglob("*.py"))
    trees = {file.relative_to(ROOT).as_posix(): ast.parse(file.read_bytes()) for file in files}
    wanted = ast.Call | ast.ClassDef | ast.Constant
    return [(file, n) for file, tree in trees.items() for n in ast.walk(tree) if isinstance(n, wanted)]


def calls_of(names):
    calls = ((file, node) for file, node in source_nodes() if isinstance(node, ast.Call))
    return [(file, call) for file, call in calls if ast.unparse(call.func).rpartition(".")[2] in names]


def error_classes():
    known, classes = set(), [node for _, node in source_nodes() if isinstance(node, ast.ClassDef)]
    found = {"BadInput", "UnusableInput"}
    while found - known:
        known |= found
        found = {each.name for each in classes if known & {ast.unparse(base) for base in each.bases}}
    return known


def texts_of(node):
    """What an argument can be, with a question mark for whatever is not spelt out."""
    if isinstance(node, ast.IfExp):
        return texts_of(node.body) + texts_of(node.orelse)
    return [node.value if isinstance(node, ast.Constant) else "?"]


def blanks(phrase):
    text = phrase if isinstance(phrase, str) else "".join(phrase)
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


def for_pages(key):
    return PHRASES[PHRASES[key].get("page", key)]


def test_each_error_that_is_raised_has_words_and_gets_their_values():
    calls, faults = calls_of(error_classes()), []
    for file, call in calls:
        if call.args and ast.unparse(call.args[0]) == "error.key":  # vision's, which is checked there
            continue
        given = {keyword.arg for keyword in call.keywords}
        for key in texts_of(call.args[0]):
            if key not in PHRASES:
                faults.append(f"{file}:{call.lineno}: {key[:40]!r} is no key of referee/errors/words.toml")
                continue
            texts = (PHRASES[key].get("terminal", ""), *(for_pages(key)[each] for each in LANGUAGES))
            if None not in given and (missing := set().union(*map(blanks, texts)) - given):
                faults.append(f"{file}:{call.lineno}: {key} lacks {missing}")
    assert len(calls) > 200
    assert not faults, "\n".join(faults)


def test_no_route_words_an_error_itself():
    assert [file for file, _ in calls_of({"HTTPException"})] == []


def test_no_words_are_left_over():
    spelt = {node.value for _, node in source_nodes() if isinstance(node, ast.Constant)}
    assert PHRASES.keys() - spelt - {phrase.get("page") for phrase in PHRASES.values()} == set()


def test_each_error_is_worded_for_pages_in_both_languages():
    for key, phrase in PHRASES.items():
        assert phrase.keys() in ({"en", "uk"}, {"terminal", "en", "uk"}, {"terminal", "page"}), key
        english, ukrainian = (blanks(for_pages(key)[language]) for language in LANGUAGES)
        assert english == ukrainian and not english & FOR_THE_TERMINAL, key


def test_each_kind_of_notice_has_ukrainian_words():
    calls = [(call, 1) for _, call in calls_of({"Notice", "NoticeLine"})]
    calls += [(call, 0) for _, call in calls_of({"Note", "_on_pairs"})]
    kinds = {kind for call, at in calls if call.args[at:] for kind in texts_of(call.args[at])}
    only_in_the_terminal = {"?", "camera_rate", "camera_silent"}
    assert len(kinds) > 20
    assert {kind for kind in kinds - only_in_the_terminal if f"note_{kind}" not in WORDS.phrases} == set()


@pytest.mark.parametrize(
    "file", sorted((ROOT / "referee").rglob("words.toml")), ids=lambda file: file.parent.name
)
def test_no_page_names_a_flag_a_command_a_path_or_an_id(file):
    found = {
        f"{key}.{language}": foreign
        for key, phrase in tomllib.loads(file.read_text("utf-8")).items()
        for language in LANGUAGES
        if (foreign := foreign_words(re.sub(r"\{.*?\}", "", str(phrase.get(language, ""))), language))
    }
    assert found == {}


def test_a_page_gets_only_the_name_of_a_file_and_its_own_words_for_the_cause():
    path = Path("/films/гра.mp4")
    error = BadInput("in_file", path=path, why=BadInput("video_empty", source=path))
    assert str(error) == f"{path} is empty. Copy the recording from the camera again."
    assert error.say("uk") == '"гра.mp4": Файл порожній. Скопіюйте запис із камери ще раз.'
    assert pickle.loads(pickle.dumps(error)).wordings() == error.wordings()


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "немає місця"),
        (PermissionError(errno.EACCES, "Permission denied", "/games/game.jsonl"), "не дозволено"),
        (KeyError("t37"), "збій"),
        (BadInput("A program's own {text}, with --flags."), "збій"),
    ],
)
def test_any_exception_can_be_told_on_a_page(cause, words):
    told = explained(cause).wordings()
    assert words in told["uk"] and not foreign_words(told["uk"], "uk")
    assert str(cause.args[-1]) in told["terminal"]
