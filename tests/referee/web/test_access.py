import httpx
import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from referee.errors import BadInput
from referee.web.access import Access, may_change
from referee.web.pages import Site, action, offline_page
from referee.web.server import Server

KEY = "0123456789abcdef"


async def look(request):
    return JSONResponse({"may_change": may_change(request)})


async def offline(request):
    return offline_page("<script></script>")


def served(lan):
    access = Access(lan, KEY, max_body_bytes=2048, self_guarded=("/own/",))
    routes = [Route("/", look), Route("/offline", offline)]
    routes += [action(path, dict, lambda fields, _: fields) for path in ("/change", "/own/change")]
    server = Server(access, 0)
    app = Site("referee.web").app(routes, access)
    with server.serving(app), httpx.Client(base_url=server.url, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def local():
    yield from served(lan=False)


@pytest.fixture(scope="module")
def lan_server():
    yield from served(lan=True)


@pytest.fixture
def lan(lan_server):
    lan_server.cookies.clear()
    return lan_server


def test_this_computer_needs_no_key(local):
    assert local.post("/change", json={"a": 1}).json() == {"a": 1}


@pytest.mark.parametrize(
    ("host", "without_lan", "with_lan"),
    [
        ("localhost:80", True, True),
        ("127.0.0.1:80", True, True),
        ("[::1]:80", True, True),
        ("192.0.2.7:80", False, True),
        ("other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_known_hosts(host, without_lan, with_lan):
    assert (Access().knows_host(host), Access(lan=True).knows_host(host)) == (without_lan, with_lan)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"},
    ],
)
def test_other_sites_can_neither_look_nor_change(local, headers):
    assert local.get("/", headers=headers).status_code == 403
    assert local.post("/change", json={}, headers=headers).status_code == 403


def test_a_link_from_another_site_opens_the_page(local):
    assert local.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}).is_success


@pytest.mark.parametrize("query", ["", "?key=", "?key=wrong", "?key=лось"])
def test_spectators_only_look(lan, query):
    assert lan.get(f"/{query}").json() == {"may_change": False}
    assert lan.post(f"/change{query}", json={}).status_code == 403


def test_the_key_allows_changes(lan):
    assert lan.post(f"/change?key={KEY}", json={}).is_success
    assert lan.post("/change", json={}, headers={"authorization": f"Bearer {KEY}"}).is_success


def test_the_key_leaves_the_address_bar_and_is_remembered(lan):
    opened = lan.get(f"/?key={KEY}&lang=uk", headers={"accept": "text/html"}, follow_redirects=True)
    assert opened.url.query == b"lang=uk"
    assert lan.post("/change", json={}).is_success


def test_self_guarded_paths_check_their_own_key(lan):
    assert lan.post("/own/change", json={}).is_success


def test_large_bodies_are_refused_with_or_without_a_stated_length(local):
    assert local.post("/change", content=b" " * 3000).status_code == 413
    assert local.post("/change", content=iter([b" " * 1500] * 2)).status_code == 413


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"\xff", b"[" * 2000])
def test_a_body_that_is_no_json_object_gets_a_message(local, body):
    answer = local.post("/change", content=body)
    assert (answer.status_code, "cannot be read" in answer.json()["error"]) == (400, True)


def test_inline_scripts_run_only_in_a_sandbox(local):
    assert "default-src 'self'" in local.get("/").headers["content-security-policy"]
    assert local.get("/offline").headers["content-security-policy"].startswith("sandbox allow-scripts;")


def test_a_port_in_use_is_named(local):
    with pytest.raises(BadInput, match=f"Port {local.base_url.port} is already in use.*--port"):
        Server(Access(), local.base_url.port)


def test_lan_prints_a_qr_code_and_keeps_the_key_out_of_the_spectators_link(capsys):
    server = Server(Access(lan=True, key=KEY), 0)
    server.announce("Page", open_browser=False)
    server.close()
    lines = capsys.readouterr().err.splitlines()
    assert sum("█" in line for line in lines) > 10
    assert [KEY in line for line in lines[-2:]] == [False, True]
