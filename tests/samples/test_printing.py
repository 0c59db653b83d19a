import re
import shutil
import subprocess
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.accuracy import judge
from benchmarks.scoring import Score
from referee.languages import Words
from samples import pictures
from samples.art import DrawnArt
from samples.cards import printed_deck
from samples.composing import GameSpec, compose
from samples.film import Film
from samples.printing import print_and_play
from samples.script import Look, Rules
from samples.sheets import LEADING_PAGES, PAPERS, PrintedArt, pages

DPI = 100


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm, from Poppler, is not installed")

    @cache
    def rasterised(paper):
        folder = tmp_path_factory.mktemp(paper)
        (folder / "set.pdf").write_bytes(print_and_play(paper))
        subprocess.run(["pdftoppm", "-r", str(DPI), "set.pdf", "page"], cwd=folder, check=True)
        return [cv2.imread(str(page)) for page in sorted(folder.glob("page*"))]

    return rasterised


def likeness(printed, drawn):
    small = [cv2.resize(face, (48, 48), interpolation=cv2.INTER_AREA).ravel() for face in (printed, drawn)]
    return np.corrcoef(*small)[0, 1]


@pytest.mark.parametrize("paper", PAPERS)
def test_every_piece_is_printed_on_both_sides(scans, paper):
    height, width = scans(paper)[0].shape[:2]
    assert complex(width, height) * 25.4 / DPI == pytest.approx(PAPERS[paper], abs=0.5)
    printed, drawn = PrintedArt(scans(paper), paper), DrawnArt()
    for side in ("colour", "dark"):
        assert min(likeness(printed.token(n, side), drawn.token(n, side)) for n in pictures.names()) > 0.9
        assert min(likeness(printed.card(c, side), drawn.card(c, side)) for c in printed_deck()) > 0.9


@pytest.mark.parametrize("paper", PAPERS)
def test_a_token_s_dark_side_is_behind_its_colour_side(scans, paper):
    sheets = scans(paper)[LEADING_PAGES:]
    assert LEADING_PAGES % 2 == 0
    for page, back in zip(pages(paper)[:6:2], sheets[1:6:2], strict=True):
        held_to_the_light = back[:, ::-1]
        for name, centre in page.faces.items():
            at = centre * DPI / 25.4
            behind = cv2.getRectSubPix(held_to_the_light, (round(45 * DPI / 25.4),) * 2, (at.real, at.imag))
            assert likeness(behind[:, ::-1], DrawnArt().token(name, "dark")) > 0.9


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext, from Poppler, is not installed")
    command = ["pdftotext", "-enc", "UTF-8", "-", "-"]
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize(("language", "foreign"), [("en", "[а-яії]"), ("uk", "[a-z]")])
def test_the_text_is_all_in_one_language_and_names_the_home_pages_buttons(language, foreign):
    text = text_of(print_and_play("letter", language))
    how_to, index = (" ".join(page.split()) for page in text.split("\f")[:LEADING_PAGES])
    assert not re.search(foreign, text, re.IGNORECASE)
    assert "moose " not in how_to  # no command
    home = Words.of("referee.home")
    assert re.findall("[«“](.+?)[»”]", how_to) == [home.say(language, key) for key in ("play", "judge")]
    assert len(set(index.split())) > len(pictures.names())


def test_a_card_s_back_does_not_give_its_face_away():
    fronts, backs = ([face for page in pages("a4")[first::2] for face in page.faces] for first in (6, 7))
    assert max(len({*face} & {*behind}) for face, behind in zip(fronts, backs, strict=True)) <= 1


@pytest.mark.parametrize(("paper", "side"), [("a4", "colour"), ("letter", "dark")])
@pytest.mark.slow
def test_the_printed_set_is_judged_right(scans, tmp_path, paper, side):
    look = Look(art=PrintedArt(scans(paper), paper), shape="square", surface="wood")
    spec = GameSpec(2, 2, gaps_s=(0.15,), printed_deck=True, rules=Rules(side, side), look=look)
    Film(compose(1, spec)).write(video := tmp_path / "game.mp4")
    judge(video, score := Score())
    assert [mistake for mistake in score.mistakes if not mistake.startswith("margins")] == []
    assert (score.counts["tokens", "right"], score.counts["cards", "right"]) == (45, 2)
