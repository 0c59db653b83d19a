import json
import math
import os
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from referee.cli import main
from tests.vision.table.scenes import id_of, plain
from tests.vision.table.test_matching import ONE, OTHER, name_at, photo
from tests.vision.table.test_set_file import FORMAT_1

EXIF_ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


@pytest.fixture
def moose(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(plain()[1][..., ::-1]).save("Стіл.png", compress_level=1)
    Path("old.mooseset").write_bytes(FORMAT_1.read_bytes())

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capfd.readouterr()

    return run


def answer(moose, *arguments):
    status, out, _ = moose(*arguments, "--json")
    assert status == 0
    return json.loads(out)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_check_tells_a_person_and_marks_the_tokens(moose):
    status, out, _ = moose("check", "Стіл.png", "--out", "marked.png")
    assert (status, out.splitlines()[-1]) == (0, "Picture: marked.png")
    assert out.startswith("Ready: 45 tokens found")
    marked, table = np.asarray(Image.open("marked.png")), plain()[2]
    x, y = np.round(table.tokens[table.moose].outline[0] * marked.shape[1] / 1280).astype(int)
    assert marked[y, x].tolist() == [0xFF, 0xC2, 0x47]


def test_check_gives_places_in_the_upright_photo(moose):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    Image.open("Стіл.png").rotate(90, expand=True).save("phone.jpg", exif=exif, quality=90)
    checked = answer(moose, "check", "phone.jpg")
    assert (checked["ready"], checked["advice"], len(checked["tokens"])) == (True, [], 45)
    assert math.dist(checked["tokens"][checked["moose"]].values(), plain()[0].places()["moose"]) < 2
    assert Image.open(checked["picture"]).format == "JPEG"


def test_an_iphones_heic_photo_opens_upright_and_a_cut_one_is_explained(moose):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    stored = pillow_heif.from_pillow(Image.open("Стіл.png").rotate(90, expand=True))
    stored.save("IMG_0001.HEIC", exif=exif.tobytes(), quality=70, enc_params={"preset": "ultrafast"})
    checked = answer(moose, "check", "IMG_0001.HEIC")
    assert (checked["ready"], len(checked["tokens"])) == (True, 45)
    assert math.dist(checked["tokens"][checked["moose"]].values(), plain()[0].places()["moose"]) < 2
    Path("cut.heic").write_bytes(Path("IMG_0001.HEIC").read_bytes()[:5000])
    status, _, err = moose("check", "cut.heic")
    assert (status, "Copy the photo again" in err) == (2, True)


@pytest.mark.parametrize(("mode", "size"), [("RGB", (1, 1)), ("I;16", (90, 60)), ("RGBA", (3, 900))])
def test_any_readable_photo_ends_with_status_0(moose, mode, size):
    Image.new(mode, size).save("odd.png")
    checked = answer(moose, "check", "odd.png")
    assert (checked["ready"], checked["tokens"]) == (False, {})
    assert answer(moose, "match", "odd.png", "odd.png")["matches"] == []


def test_check_answers_even_where_its_picture_cannot_go(moose):
    Path("moose-check").write_text("mine")
    status, out, err = moose("check", "Стіл.png", "--json")
    assert (status, json.loads(out)["picture"], Path("moose-check").read_text()) == (0, None, "mine")
    assert err.startswith("Warning: Cannot write")


def test_the_moose_is_named_by_place_or_by_id(moose):
    x, y = plain()[0].places()["key"]
    for typed in (f"{x:.0f}, {y:.0f}", id_of("key").upper()):
        assert answer(moose, "check", "Стіл.png", "--moose", typed)["moose"] == id_of("key")


def test_match(moose):
    cv2.imwrite("a.png", photo(*ONE))
    cv2.imwrite("b.png", photo(*OTHER))
    (match,) = answer(moose, "match", "a.png", "b.png")["matches"]
    assert name_at(ONE, match["a"].values()) == name_at(OTHER, match["b"].values()) == "cherries"
    assert not Path("moose-match").exists()
    assert moose("match", "a.png", "b.png")[1].startswith(f"1. At {match['a']['x']:.0f},")
    assert Image.open("moose-match/a-b-match.jpg").width > 1800


def test_a_set_is_learnt_named_shown_and_used(moose):
    learnt = answer(moose, "set", "learn", "Стіл.png")
    assert (len(learnt["tokens"]), learnt["moose"]) == (45, id_of("moose"))
    typed = f" {id_of('key').upper()} = старий  ключ ", f"{id_of('duck')}=<b>duck,{id_of('moose')}=Лось;"
    assert moose("set", "name", "tokens.mooseset", *typed)[0] == 0
    status, out, _ = moose("set", "show", "tokens.mooseset", "--out", "sheets")
    assert (status, "the Moose is Лось" in out, "<b>duck" in out) == (0, True, True)
    assert Image.open("sheets/tokens-set.jpg").size == (1404, 950)
    checked = answer(moose, "check", "Стіл.png", "--set", "tokens.mooseset")
    assert math.dist(checked["tokens"]["старий ключ"].values(), plain()[0].places()["key"]) < 2


def test_a_games_folder_stands_for_its_set(moose):
    Path("game").mkdir()
    assert "no token set at" in moose("set", "show", "game")[2]
    Path("old.mooseset").rename("game/tokens.mooseset")
    assert moose("set", "name", "game", "лось=elk")[0] == 0
    assert answer(moose, "set", "show", "game/game.jsonl")["moose"] == "elk"


def test_a_name_may_be_any_text(moose):
    name = "Лось \U0001f468\u200d\U0001f52c"
    assert moose("set", "name", "old.mooseset", f"лось={name}")[0] == 0
    assert answer(moose, "set", "show", "old.mooseset")["moose"] == name


def test_names_swap_and_the_moose_changes(moose):
    first, second, *_ = answer(moose, "set", "show", "old.mooseset")["tokens"]
    named = answer(
        moose, "set", "name", "old.mooseset", f"{first}={second}", f"{second}={first}", "--moose", first
    )
    assert (named["tokens"][:2], named["moose"]) == ([second, first], first)


BAD = {
    "check missing.jpg": "no file missing.jpg",
    "check .": "is a folder",
    "check empty.jpg": "is empty",
    "check old.mooseset": "not a photo",
    "check cut.png": "cut short",
    "check huge.png": "too large",
    "check Стіл.png --out Стіл.png": "would overwrite",
    "check Стіл.png --out marked.gif": "ends in .jpg or .png",
    "check Стіл.png --out empty.jpg/here": "is a file",
    "check Стіл.png --tokens blue": "colour or dark",
    "check Стіл.png --moose 5,5": "no token here",
    "check Стіл.png --set Стіл.png": "not a token set",
    "match Стіл.png missing.jpg": "no file missing.jpg",
    "set learn bare.png": "no set of tokens",
    "set learn Стіл.png --out old.mooseset": "exists already",
    "set show missing.mooseset": "no token set at",
    "set name old.mooseset": "No names",
    "set name old.mooseset pear": "not TOKEN=NAME",
    "set name old.mooseset лось=": "not TOKEN=NAME",
    "set name old.mooseset t99=pear": "no token",
    "set name old.mooseset лось=a Лось=b": "named twice",
    "set name old.mooseset лось=\x1b[2J": "cannot be a name",
    "set name old.mooseset лось=elk --moose deer": "no token",
    "set name old.mooseset лось=KEY": "Two tokens would be called",
}


@pytest.mark.parametrize(("command", "cause"), BAD.items(), ids=range(len(BAD)))
def test_bad_input_is_refused_and_changes_nothing(moose, command, cause):
    Path("empty.jpg").touch()
    Path("cut.png").write_bytes(Path("Стіл.png").read_bytes()[:5000])
    Image.new("1", (20_001, 2)).save("huge.png")
    Image.new("RGB", (320, 240), "green").save("bare.png")
    before = files()
    status, out, err = moose(*command.split())
    assert (status, out, files()) == (2, "", before)
    assert cause in err
    assert len(err.splitlines()) <= 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_pipe_is_not_waited_for(moose):
    os.mkfifo("pipe.jpg")
    assert moose("check", "pipe.jpg")[0] == 2
