"""The small video of each round."""

import shutil
from pathlib import Path

import av
import numpy as np
import pytest

from referee.errors import BadInput
from referee.record.clips import Clips
from referee.record.reading import read_record
from referee.video import clips as clipping
from referee.video.buffer import VideoBuffer
from referee.video.joined import JoinedVideo, VideoPart
from referee.video.kept import KeptVideo
from referee.video.report_clips import clip_cutters
from tests.referee.lines import line, record_of
from tests.referee.seeing.sightings import card, closed, table
from tests.referee.video.filmed import SLAP_AT_S, film, frames_and_sounds, loud_at_s, shade
from tests.vision.sources.clips import quarter_colours, quarters, write
from vision.sources.video import Video


def clips_of(path):
    return Clips(path, read_record(path).game.id)


def test_each_round_has_a_clip_whose_frames_and_sound_keep_the_records_times(tmp_path):
    clips = clips_of(film(tmp_path, offset_s=100)[0])
    first, second = clips.index(1), clips.index(2)
    assert (first.frames_s[0], first.frames_s[-1], second.frames_s[0]) == pytest.approx(
        (100, 103.97, 104), abs=0.01
    )
    frames, sounds = frames_and_sounds(clips.video(2))
    assert [frame.at_s + 104 for frame in frames] == pytest.approx(second.frames_s, abs=1e-3)
    assert [frame.bgr().mean() for frame in frames] == pytest.approx(
        [shade(f.at_s + 4) for f in frames], abs=4
    )
    assert loud_at_s(sounds) + 4 == pytest.approx(SLAP_AT_S, abs=0.005)


def test_a_clip_ends_before_the_next_card_and_a_long_wait_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(clipping, "LONGEST_COLLECTING_S", 3)
    rounds = [
        table(),
        card(1, "key"),
        closed(3.9),
        card(4.2, "pear"),
        closed(5),
        card(14, "duck"),
        closed(15),
    ]
    clips = clips_of(film(tmp_path, rounds, 16)[0])
    spans = [(index.frames_s[0], index.frames_s[-1]) for index in map(clips.index, (1, 2, 3))]
    assert np.ravel(spans) == pytest.approx([0, 4.17, 2, 8, 12, 15.97], abs=0.11)
    assert spans[0][1] < 4.2


def test_even_pure_noise_stays_under_10_mb_a_minute(tmp_path):
    noise = np.random.default_rng(1).integers(100, 140, (16, 360, 640, 3), np.uint8)
    film(tmp_path, picture=lambda at_s: noise[round(at_s * 30) % 16])
    assert 2e6 < sum(path.stat().st_size for path in tmp_path.glob("*/*.mp4")) * 60 / 9 < 10e6


def test_a_full_disk_costs_the_clips_and_not_the_game(tmp_path, monkeypatch):
    monkeypatch.setattr(clipping, "MIN_FREE_BYTES", 10**18)
    path, warnings = film(tmp_path)
    assert "disk is nearly full" in warnings[0]
    assert (clips_of(path).index(1), len(read_record(path).events) > 10) == (None, True)


def test_a_phones_upright_video_stays_upright_and_keeps_its_colours(tmp_path):
    write(tmp_path / "phone.mp4", tune=lambda stream: stream.set_display_rotation(90))
    buffer = VideoBuffer(clipping.QUALITY)
    with Video(tmp_path / "phone.mp4") as video:
        for frame in video:
            buffer.add(frame)
    buffer.end()
    buffer.save(tmp_path / "clip.mp4")
    shown = frames_and_sounds(tmp_path / "clip.mp4")[0][-1].bgr()
    assert shown.shape[:2] == quarters().shape[1::-1]
    assert np.array(quarter_colours(shown)) == pytest.approx(np.array(quarter_colours(frame.bgr())), abs=5)


def test_an_index_of_format_1_opens_and_a_newer_one_asks_for_an_upgrade(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "record/format-1/video", tmp_path / "game.evidence/video")
    clips = Clips(tmp_path / "game.jsonl", "0123456789abcdef")
    clips.video(1).touch()
    assert clips.index(1).frames_s == (2.0, 2.03333)
    assert clips.originals() == []
    assert Clips(tmp_path / "game.jsonl", "another").index(1) is None
    (tmp_path / "game.evidence/video/round-001.json").write_text('{"format": 2}')
    with pytest.raises(BadInput, match="Upgrade"):
        clips.index(1)


def test_a_reports_exact_clip_has_the_recordings_own_pictures_and_none_of_its_tags(tmp_path):
    write(tmp_path / "turned.mp4", 90, click_s=0.5, tune=lambda stream: stream.set_display_rotation(90))
    with av.open(str(tmp_path / "turned.mp4")) as source, av.open(str(tmp_path / "phone.mp4"), "w") as phone:
        phone.metadata["title"] = "Our kitchen"
        tracks = [phone.add_stream_from_template(track) for track in source.streams]
        for packet in (packet for packet in source.demux() if packet.dts is not None):
            packet.stream = tracks[packet.stream.index]
            phone.mux(packet)
    kept = KeptVideo(JoinedVideo([VideoPart(tmp_path / "phone.mp4", 0.0)]), ((0, 2),), is_original=True)
    record = record_of(line("card", at=1, objects=[]))
    assert clip_cutters(record, 1, kept)[-1](tmp_path / "clip.mp4") == (0, 2)
    (whole, heard), (frames, sounds) = (
        frames_and_sounds(tmp_path / name) for name in ("turned.mp4", "clip.mp4")
    )
    assert 1.95 < frames[-1].at_s < 2.3
    assert (frames[49].at_s, frames[49].bgr().tobytes()) == (whole[49].at_s, whole[49].bgr().tobytes())
    assert loud_at_s(sounds) == loud_at_s(heard)
    assert b"kitchen" not in (tmp_path / "clip.mp4").read_bytes()
