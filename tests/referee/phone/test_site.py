"""`moose live --camera phone`: who may send, how much, and the certificate."""

import ssl
import sys
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from benchmarks.browser_phone import on_this_computer
from referee.phone.certificate import FILE, certificate_in, self_signed
from referee.phone.receiving import MAX_CHUNK_BYTES, RateLimit, verdict_on
from referee.seeing.table_view import TableView, TokenView
from tests.referee.live.tables import PATIENCE_S, eventually
from tests.referee.phone.phones import live_with_phone
from tests.vision.sources.test_phone import take


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with live_with_phone(tmp_path_factory.mktemp("phone"), "--lan", "--save-video") as live:
        yield live


@pytest.fixture
def phone(live):
    """It trusts only the referee's own certificate, so each request also checks that."""
    trust = ssl.create_default_context(cafile=live.data / FILE)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # which asks for a certificate authority's fields
    with httpx.Client(verify=trust, trust_env=False, timeout=PATIENCE_S) as client:
        yield client


def chunks(link, take="a", offset=0, age=0):
    return f"{on_this_computer(link)}/chunks?take={take}&offset={offset}&age={age}"


def test_spectators_never_get_the_link(live):
    key = live.link.rpartition("/")[2]
    with httpx.Client(base_url=live.url, trust_env=False, timeout=PATIENCE_S) as spectator:
        assert "link" not in spectator.get("/api/status").json()["camera"]
        for path in ("/", "/phone/panel"):
            assert key not in (text := spectator.get(path).text)
            assert "data:image/svg" not in text
    assert key in live.http.get("/phone/panel").text


def test_only_the_holder_of_the_link_can_send_or_look(live, phone):
    link = on_this_computer(live.link)
    wrong = link[:-1] + "x"
    assert phone.get(link).status_code == 200
    assert "Відскануйте код" in phone.get(f"{wrong}?lang=uk").text
    refused = [phone.get(wrong), phone.get(f"{wrong}/view"), phone.post(chunks(wrong), content=b"x")]
    refused.append(phone.post(chunks(link), content=b"x", headers={"origin": "https://example.org"}))
    assert [answer.status_code for answer in refused] == [403] * 4


def test_the_phones_key_changes_no_ruling(live):
    key = live.link.rpartition("/")[2]
    assert httpx.post(f"{live.url}api/pause?key={key}", json={}, trust_env=False).status_code == 403


@pytest.mark.parametrize("query", [{"take": "a/b"}, {"offset": -1}, {"age": "nan"}, {"age": "soon"}])
def test_a_malformed_upload_is_refused(live, phone, query):
    assert phone.post(chunks(live.link, **query), content=b"x").status_code == 400


def test_an_upload_has_a_largest_size(live, phone):
    pieces = (b"x" * 1024 for _ in range(MAX_CHUNK_BYTES // 1024 + 1))
    assert phone.post(chunks(live.link), content=pieces).status_code == 413


def test_the_rate_limit_lets_a_burst_through_and_then_only_its_rate():
    now = [0.0]
    limit = RateLimit(100, lambda: now[0])
    assert [limit.allows(100) for _ in range(3)] == [True, True, False]
    now[0] = 0.5
    assert [limit.allows(50) for _ in range(2)] == [True, False]
    now[0] = 1000
    assert not limit.allows(201)


def test_what_is_sent_becomes_the_camera_and_the_saved_video(live, phone):
    assert not live.status()["camera"]["connected"]
    assert phone.post(chunks(live.link), content=take("safari", 1.0)).json() == {
        "received": len(take("safari", 1.0))
    }
    eventually(lambda: live.status()["camera"]["fps"] > 50)
    view = eventually(lambda: phone.get(f"{on_this_computer(live.link)}/view?lang=uk").json())
    assert (view["verdict"], view["text"]) == ("partly", "✗ Стіл видно не повністю")
    eventually(lambda: list(live.out.glob("video-*.mp4")))
    assert live.http.post("/phone/cancel").status_code == 303  # too late
    assert httpx.post(f"{live.url}phone/cancel", trust_env=False).status_code == 403


@pytest.mark.parametrize(
    ("kinds", "ready", "verdict"),
    [
        ((), True, "whole"),
        (("few_tokens",), True, "few"),
        (("too_dark",), False, "poor"),
        (("out_of_view",), False, "partly"),
    ],
)
def test_the_phones_verdict(kinds, ready, verdict):
    tokens = (TokenView((1, 1), (), 20.0, False),)
    assert verdict_on(TableView((640, 360), tokens, ready, tuple((kind, "") for kind in kinds))) == verdict


def test_the_certificate_is_private_and_kept(tmp_path):
    first = certificate_in(tmp_path).read_bytes()
    assert certificate_in(tmp_path).read_bytes() == first
    assert sys.platform == "win32" or (tmp_path / FILE).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("days_ago", [None, 360, -30], ids=["damaged", "expiring", "from a wrong clock"])
def test_a_certificate_that_would_not_work_is_made_anew(tmp_path, days_ago):
    old = self_signed(datetime.now(UTC) - timedelta(days_ago or 0))
    (tmp_path / FILE).write_bytes(old := old if days_ago else old[:300])
    assert certificate_in(tmp_path).read_bytes() != old
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(tmp_path / FILE)
