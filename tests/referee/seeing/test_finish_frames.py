"""The frames that are kept of a photo finish."""

from referee.folder import RECORD, evidence_folder
from referee.record.evidence import EvidenceReader
from referee.record.reading import read_record
from samples.film import Film
from samples.script import ScriptedPress, ScriptedRound
from tests.referee.seeing.test_games import judged, script


def test_the_frames_show_a_second_hand_that_lands_102_ms_after_the_first(tmp_path):
    film = Film(
        script(
            ScriptedRound(
                ("car", "key"), (ScriptedPress("Bob", "key", 1.1), ScriptedPress("Ann", "key", 1.202))
            )
        )
    )
    (true,) = film.truth()["rounds"]
    judged(film, tmp_path, until_s=true["closed_at"] + 1)
    record = tmp_path / RECORD
    (finish,) = EvidenceReader(evidence_folder(record), read_record(record).game.id).round(1).finishes
    first_s, second_s = (press["at"] for press in true["presses"])
    assert second_s - first_s > 0.1
    assert finish.frames[0].at_s < first_s
    assert finish.shows([first_s, second_s])
