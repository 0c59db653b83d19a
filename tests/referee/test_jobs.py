"""A page's commands report to it in messages, whatever their text says."""

from referee.jobs.job import Jobs, Task
from tests.referee.live.tables import eventually
from tests.referee.video.filmed import film

MISLEADING = "a: 50%, 1:00 left moose: b"


def ended(*command):
    job = Jobs().start(Task("video", None, [command]))
    eventually(lambda: not job.is_running, 300)
    return job


def test_a_failure_arrives_whole_and_its_text_is_not_taken_for_progress(tmp_path):
    job = ended("replay", tmp_path / MISLEADING)
    assert (job.state, job.progress) == ("failed", None)
    assert job.problem["terminal"].startswith(f"Cannot read {tmp_path / MISLEADING}")


def test_progress_arrives(tmp_path):
    record, _ = film(tmp_path, length_s=4.0)
    job = ended("replay", record, f"--video={tmp_path / 'a.mp4'}")
    assert (job.state, job.problem, job.progress.title) == ("done", {}, "Writing the video")
    assert 0 < job.progress.percent <= 100


def test_a_result_serves_again_until_what_it_was_made_from_changes(tmp_path):
    (file := tmp_path / "made").touch()
    jobs = Jobs(one_at_a_time=True)

    def made(version):
        job = jobs.start(Task("video", file, [], result=file, made_from=version))
        eventually(lambda: job.file)
        return job

    first = made(1)
    assert made(1) is first
    assert first not in (made(2), made(1))
