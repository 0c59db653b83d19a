"""Recording names and phrases in a real browser, and people who come back with theirs."""

import wave

from playwright.sync_api import expect

from referee.live.pieces import name_piece
from referee.user import data_folder
from tests.referee.live.pages import PHONE, button, visit
from tests.referee.live.tables import ANN, BOB, eventually
from tests.referee.live.test_page_sound import FIRST_CHIME, listen

# The microphone gives silence, then a quiet tone of `saying` seconds. Clips that are played are noted.
MICROPHONE = """
voices = [["en-US", true]];
navigator.mediaDevices.getUserMedia = async () => {
  if (saying === null) throw new DOMException("", "NotAllowedError");
  const audio = new AudioContext();
  const buffer = audio.createBuffer(1, (0.4 + saying) * 16000 + 1, 16000);
  const samples = Float32Array.from({ length: saying * 16000 }, (_, n) => 0.1 * Math.sin(n / 6));
  buffer.copyToChannel(samples, 0, 6400);
  const [tone, microphone] = [audio.createBufferSource(), audio.createMediaStreamDestination()];
  Object.assign(tone, { buffer }).connect(microphone);
  tone.start();
  return microphone.stream;
};
window.played = [];
window.AudioBufferSourceNode = class extends AudioBufferSourceNode {
  start() { played.push(Math.round(this.buffer.duration * 100)); super.start(); }
};
"""


def keep(table, clip, hundredths):
    return table.http.post(f"/voices/{clip}?key={table.key}", content=b"\x10\x20" * 160 * hundredths)


def test_recorded_names_and_phrases_speak_ukrainian_without_a_ukrainian_voice(page, open_table):
    page.add_init_script(MICROPHONE)
    with open_table(players="Оля@6,Тарас@12") as table:
        listen(page, f"{table.url}?lang=uk")
        button(page, "Записати свої голоси").click()
        for saying, problem in ((None, "не дає мікрофона"), (0, "Нічого не чути")):
            page.evaluate("(seconds) => (window.saying = seconds)", saying)
            button(page, "Записати: Тарас").click()
            expect(page.locator("#problem")).to_contain_text(problem)
        page.evaluate("saying = 0.5")
        button(page, "Записати: Тарас").click()
        expect(button(page, "Послухати: Тарас")).to_be_visible()
        (name,) = eventually(lambda: page.evaluate("played.splice(0)"))
        with wave.open(str(data_folder() / "voices" / f"{name_piece('Тарас').clip}.wav")) as sound:
            assert 0.4 < sound.getnframes() / sound.getframerate() < 1.5  # of the 3 s that were listened to
            assert max(memoryview(sound.readframes(32000)).cast("h")) > 20000

        keep(table, "uk-first", 10), keep(table, "uk-next", 20)
        expect(button(page, "Послухати: Відкриває")).to_be_visible()
        expect(page.locator("#sound")).to_have_value("recorded")
        table.play((BOB, "key", 1.0), (ANN, "key", 1.1))
        eventually(lambda: page.evaluate("played") == [name, 10, 20, name])
        # Оля has recorded nothing, so her chime stands in.
        table.play((ANN, "pear", 1.0))
        eventually(lambda: page.evaluate("notes") == FIRST_CHIME)
        assert page.evaluate("[played.slice(4), spoken]") == [[20], []]

        button(page, "Видалити запис: Тарас").click()
        expect(button(page, "Послухати: Тарас")).to_be_hidden()
        assert sorted(path.name for path in (data_folder() / "voices").iterdir()) == [
            "uk-first.wav",
            "uk-next.wav",
        ]


def test_only_the_referee_keeps_and_hears_recordings_and_only_of_what_is_said(open_table):
    with open_table(lan=True) as table:
        assert keep(table, "uk-first", 200).is_success
        assert table.http.get(f"/voices/uk-first?key={table.key}").content.startswith(b"RIFF")
        assert table.http.get("/voices/uk-first").status_code == 404
        assert table.http.post("/voices/uk-first").status_code == 403
        assert keep(table, "uk-first", 300).status_code == 413
        assert keep(table, "uk-other", 10).status_code == 404
        assert table.http.post(f"/voices/uk-next?key={table.key}", content=b"odd").status_code == 400


def test_a_name_s_recording_keeps_its_file_in_later_releases():
    assert name_piece("ОЛЯ").clip == "name-7e39d130ab78ea75"


def test_people_from_earlier_games_come_back_with_one_tap(page, open_table):
    with open_table(players="Оля@6,<b>Тарас@12") as table:
        table.post("seat", id=0, handicap={"is_child": True, "head_start_s": 0.5})
        keep(table, name_piece("Оля").clip, 10)
        table.play((ANN, "key", 1.0))
    page.set_viewport_size(PHONE)
    with open_table(players=None, lan=True) as table:
        table.answer(ANN)
        visit(page, f"{table.url}?key={table.key}")
        offered = page.get_by_role("group", name="Played before").get_by_role("button")
        expect(offered).to_have_text(["+ Оля child, voice", "+ <b>Тарас"])
        assert "Тарас" not in table.http.get("/").text  # to a spectator
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        for left in (1, 0):
            offered.first.click()
            expect(offered).to_have_count(left)
        first, second = table.game.store.status.seating.chairs
        assert (first.name, first.answers, second.name) == ("Оля", 1, "<b>Тарас")
        assert table.post("seat", name="оля").status_code == 409
        table.play((BOB, "key", 1.0), (ANN, "key", 1.4))
        game = table.game.store.snapshot
        assert (game.record.game.children, game.outcome.scores["Оля"]) == (("Оля",), 1)
