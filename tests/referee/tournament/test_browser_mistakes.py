"""An organiser's slips of the hand, made in a real browser. None may change a result unseen."""

import io
from itertools import product

import msgspec
import pytest
from PIL import Image
from playwright.sync_api import expect

from referee.record.evidence import DoubtEvidence, Finish, FrameCrop, Moment, RoundEvidence, TableEvidence
from referee.tournament import results, rounds
from referee.tournament.client import Heartbeat, TableLink
from referee.tournament.parcel import Parcel
from referee.tournament.server import TournamentServer
from tests.referee.tournament.builders import (
    FOUR,
    decided_by_a_close_call,
    do,
    doubt,
    enter,
    first_wins,
    numbered,
    play_round,
    rows,
    seat,
    start,
    table,
    tables,
    type_in,
    wins,
    won_by,
)
from tests.referee.tournament.desks import (
    agree,
    at_the_desk,
    card_of,
    choose_game,
    fill,
    press,
    tool,
    type_scores,
)

pytestmark = pytest.mark.slow

ANN_WINS = {"Ann": 7, "Bob": 1, "Cleo": 0, "Dan": 0}
DAN_WINS = {"Ann": 0, "Bob": 1, "Cleo": 2, "Dan": 7}


def kinds(store):
    return [event.kind for event in store.history()]


def test_round_1s_game_uploaded_on_its_tab_leaves_the_final_alone(page, one_table):
    type_in(one_table, ANN_WINS)
    do(one_table, rounds.cut, 4)
    type_in(one_table, DAN_WINS)
    with at_the_desk(page, one_table, "desk?round=1"):
        choose_game(page, won_by("Ann", FOUR))
        press(page, "Enter the game", "Round 1, table 1 corrected", asks="Replace")
    assert rows(one_table)["Dan"].rank == 1 and table(one_table, 1, 1).entry.has_record


def test_replacing_a_result_shows_old_and_new_asks_and_can_be_undone(page, one_table):
    type_in(one_table, DAN_WINS)
    with at_the_desk(page, one_table):
        choose_game(page, won_by("Ann", FOUR))
        page.get_by_role("button", name="Enter the game").click()
        expect(page.get_by_role("dialog").get_by_role("row", name="Dan").get_by_role("cell")).to_have_text(
            ["★ 7", "0"]
        )
        agree(page, "Leave it")
        assert wins(one_table) == {"Dan": 1}
        press(page, "Enter the game", "corrected", asks="Replace")
        assert wins(one_table) == {"Ann": 1}
        page.get_by_role("navigation").get_by_role("link", name="History").click()
        press(page, "Undo", "Undone", within=page.get_by_role("row", name="corrected"), asks="Replace")
    assert wins(one_table) == {"Dan": 1}


def click_twice(page, button, counted):
    """The second click comes just as the page has changed. A touch screen may count it as a first one."""
    box = button.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    # However slow this computer is, no timer runs out between the two.
    page.evaluate("() => { window.setTimeout = () => 0; }")
    for count in (1, 2 if counted else 1):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator("#said .good")).to_be_visible()
        if counted:
            page.evaluate("document.querySelector('.second-tap')?.remove()")
    assert page.evaluate("!document.querySelector('form[aria-busy], dialog[open]')")


@pytest.mark.parametrize("counted", [True, False])
def test_a_double_click_on_a_name_rules_on_one_table(page, tmp_path, counted):
    store = start(tmp_path, numbered(8))
    for seated in (both := seat(store)):
        enter(store, decided_by_a_close_call(seated))
    with at_the_desk(page, store):
        click_twice(page, page.locator(".waiting").get_by_role("button", name=both[0][1]), counted)
        expect(page.locator(".waiting")).to_have_count(1)
    assert kinds(store).count("ruled") == 1 and table(store, 2).is_held


@pytest.mark.parametrize("counted", [True, False])
def test_a_double_click_on_seat_round_1_only_seats_it(page, tmp_path, counted):
    store = start(tmp_path, FOUR)
    with at_the_desk(page, store):
        click_twice(page, page.get_by_role("button", name="Seat round 1"), counted)
    assert kinds(store) == ["created", "seated"]


def test_one_game_uploaded_under_two_tables_names_counts_once(page, tmp_path):
    store = start(tmp_path, numbered(8))
    first, second = seat(store)
    with at_the_desk(page, store):
        for names, answer in ((first, "table 1 entered"), (second, "in already, at table 1")):
            choose_game(page, won_by("Ann", FOUR), ",".join(names))
            press(page, "Enter the game", answer)
    assert wins(store) == {first[0]: 1}


def test_a_ruling_and_a_correction_outlast_another_upload(page, one_table):
    enter(one_table, game := decided_by_a_close_call(FOUR))
    with at_the_desk(page, one_table):
        press(page, "Bob", "entered: Bob 7", within=page.locator(".waiting"))
        choose_game(page, game)
        press(page, "Enter the game", "rulings made on it since stand")
        assert wins(one_table) == {"Bob": 1}
        type_scores(page, DAN_WINS, "Correct", "corrected", asks="Replace")
        choose_game(page, game)
        press(page, "Enter the game", "typed for it stand")
    assert wins(one_table) == {"Dan": 1}


def test_scores_saved_while_the_connection_is_down_arrive_when_it_is_back(page, one_table):
    with at_the_desk(page, one_table) as site:
        card = fill(page, ANN_WINS)
    press(page, "Save", "Trying again", within=card)
    with TournamentServer(one_table, site.server.port).serving():
        expect(page.locator("#said")).to_contain_text("entered: Ann 7")
    assert kinds(one_table).count("entered") == 1


def test_half_typed_scores_outlast_what_a_camera_says_meanwhile(page, one_table, tmp_path):
    with at_the_desk(page, one_table) as site:
        card = fill(page, ANN_WINS)
        beat = Heartbeat(round=1, table=1, scores=DAN_WINS, missing=("Ann",))
        TableLink(site.tables_link, 1, print, tmp_path / "outbox").report(beat)
        expect(card).to_contain_text("not there?")
        press(page, "Save", "entered: Ann 7", within=card)


def test_a_request_whose_answer_was_lost_is_not_carried_out_again(page, one_table):
    before = tables(one_table)[0]
    with at_the_desk(page, one_table):
        page.route("**/api/desk*", lambda route: (route.fetch(), route.abort()), times=1)
        tool(page, "Swap seats").get_by_label("Player").fill(before[0])
        page.get_by_label("With", exact=True).fill(before[1])
        press(page, "Swap seats", "changed places")
    assert tables(one_table)[0][:2] == before[1::-1]


def test_a_roster_file_and_a_typed_name_are_shown_line_by_line_and_both_enrolled(page, tmp_path):
    store, text = (
        start(tmp_path, []),
        "Кубок лося\n\n1.Олена Коваль\n2 Юрій Бондар\n3. Олена Коваль\n4. Тест\nВсього: 4 гравці",
    )
    with at_the_desk(page, store):
        page.get_by_label("A file").set_input_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": text.encode()}
        )
        page.get_by_label("Names, one on each line").fill("Bob Marsh, Jr.")
        page.get_by_role("button", name="Check the list").click()
        expect(page.locator("dialog li b")).to_contain_text(["a title", "a repeat", "a total"])
        page.get_by_role("checkbox", name="4. Тест").uncheck()
        page.get_by_role("checkbox", name="3. Олена Коваль").check()
        page.get_by_role("button", name="Add the ticked players: 4").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("duplicate")
        page.get_by_label("The name on line 5").fill("Олена І. Коваль")
        press(page, "Add the ticked players: 4", "New players: 4")
    assert set(rows(store)) == {"Олена Коваль", "Юрій Бондар", "Олена І. Коваль", "Bob Marsh, Jr."}


def test_correcting_a_knockout_table_says_that_the_finalists_are_wrong(page, tmp_path):
    store = start(tmp_path, numbered(8))
    play_round(store)
    do(store, rounds.cut, 8)
    first, second = tables(store)
    for seated in (first, second):
        type_in(store, first_wins(seated))
    seat(store)
    with at_the_desk(page, store, "desk?round=2"):
        card = fill(page, {first[1]: 0, first[2]: 6})
        card.get_by_role("button", name="Correct").click()
        warning = f"no place in it: {first[1]}; and these have: {first[2]}"
        expect(page.get_by_role("dialog")).to_contain_text(warning)
        agree(page, "Replace")
        expect(page.get_by_role("alert")).to_contain_text(warning)
        press(page, "Seat it again", "Round 3 seated", asks="Go ahead")
        expect(page.get_by_role("alert")).to_have_count(0)
    assert set(tables(store)[0]) == {first[0], first[2], *second[:2]}


def test_after_correcting_round_1_and_cutting_the_forms_are_the_finals(page, one_table):
    for _ in range(2):
        seat(one_table)
        type_in(one_table, ANN_WINS)
    with at_the_desk(page, one_table, "desk?round=1"):
        type_scores(page, DAN_WINS, "Correct", "corrected", asks="Replace")
        press(page, "Cut", "Cut to the top 4")
        expect(page.locator("#table-3-1")).to_be_visible()
        type_scores(page, DAN_WINS, answer="Round 3, table 1 entered")


def test_a_typo_is_mended_and_a_name_that_is_no_person_removed_after_round_1(page, tmp_path):
    store = start(tmp_path, names := ["Олна", "Bob", "Cleo", "Резервний"])
    seat(store)
    enter(store, won_by("Олна", names))
    seat(store)
    with at_the_desk(page, store):
        tool(page, "Mend a name").get_by_label("Player").fill("Олна")
        page.get_by_label("New name").fill("Олена")
        press(page, "Save", "is now Олена", within=tool(page, "Mend a name"))
        tool(page, "Remove a name").get_by_label("Player").fill("Резервний")
        press(page, "Remove", "was removed", asks="Replace")
        expect(card_of(page, "Олена").get_by_role("listitem")).to_have_count(3)
    assert {name: row.wins for name, row in rows(store).items()} == {"Олена": 1, "Bob": 0, "Cleo": 0}


NAMES_FIT = """() => [...document.querySelectorAll('.name')].filter(name => name.offsetParent).map(name => {
    const box = name.getBoundingClientRect(), fits = name.scrollWidth <= name.clientWidth + 1;
    return fits && box.right <= innerWidth && box.bottom <= innerHeight ? name.innerText : 'cut short';
})"""


@pytest.mark.parametrize(("count", "show"), [(60, "seating"), (60, "standings"), (24, "seating")])
def test_full_ukrainian_names_are_whole_on_the_projector(page, tmp_path, count, show):
    surnames = ("Костянтинопольська", "Вишневецька-Коваленко", "Пархоменко", "Кривошапка", "Добровольська")
    patronymics = ("Володимирівна", "Володиславівна", "Костянтинівна", "В’ячеславівна")
    names = [
        " ".join(each) for each in product(surnames, ("Олександра", "Анастасія", "Єлизавета"), patronymics)
    ]
    store = start(tmp_path, names[:count])
    seat(store)
    with at_the_desk(page, store, f"projector?show={show}"):
        page.keyboard.press("Space")
        shown = []
        for _ in range(int(page.locator("#page").inner_text().split("/")[1])):
            shown += page.evaluate(NAMES_FIT)
            page.keyboard.press("ArrowRight")
    assert sorted(shown) == sorted(names[:count])


def test_calls_and_doubts_are_settled_on_their_pictures_and_can_be_changed(page, one_table):
    def jpeg(width):
        Image.new("RGB", (width, 40), "green").save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    def frames(width, count):
        return tuple(FrameCrop(131.0 + n / 30, (0, 0, width, 40), jpeg(width)) for n in range(count))

    evidence = {
        "table.json": TableEvidence(
            1, "a", (640, 360), 40.0, {"t3": jpeg(33), "t13": jpeg(43)}, *frames(99, 1)
        ),
        "doubt-003.json": DoubtEvidence(1, "a", (Moment("t3", frames(50, 2)),)),
        "round-013.json": RoundEvidence(1, "a", *frames(99, 1), (Finish("t13", frames(60, 3)),)),
    }
    game = decided_by_a_close_call(FOUR, doubt(3), id="a")
    parcel = Parcel(game, {name: msgspec.json.encode(part) for name, part in evidence.items()})
    do(one_table, results.report_record, parcel, results.ResultOptions())
    with at_the_desk(page, one_table):
        page.locator(".call img").last.scroll_into_view_if_needed()
        page.wait_for_load_state("load")
        for picture, width in zip(page.locator(".call img").all(), (33, 50, 50, 43, 60, 60, 60), strict=True):
            expect(picture).to_have_js_property("naturalWidth", width)
        press(page, "Ann", "is held", within=page.locator(".call", has_text="Round 3 of"))
        press(page, "Ann", "entered: Ann 7", within=page.locator(".call", has_text="Round 13 of"))
        page.get_by_role("link", name="Calls and doubts").click()
        press(
            page,
            "Bob",
            "corrected: Bob 7",
            within=page.locator(".call", has_text="Round 13 of"),
            asks="Replace",
        )
    assert wins(one_table) == {"Bob": 1}
