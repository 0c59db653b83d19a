"""A real `moose live --camera phone`, and a Wi-Fi that can be cut."""

import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.referee.home.homes import MOOSE, environment, yield_to_the_phone
from tests.referee.live.tables import PATIENCE_S


@dataclass
class Live:
    url: str
    http: httpx.Client  # the referee's
    data: Path
    out: Path

    def status(self):
        return self.http.get("/api/status").json()

    def result(self):
        return self.http.get("/api/result").json()

    @property
    def link(self):
        return self.status()["camera"]["link"]


@contextmanager
def live_with_phone(folder, *flags):
    data, out = folder / "data", folder / "game"
    command = [*MOOSE, "live", "--camera", "phone", "--out", out, "--port", "0", "--no-browser", *flags]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, encoding="utf-8", env=environment(data)
    ) as process:
        try:
            yield_to_the_phone(process)
            lines = (line.split()[-1] for line in process.stderr if "http://" in line)
            url, _, key = next(lines).partition("?key=")
            headers = {"authorization": f"Bearer {key}"} if key else {}
            with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=PATIENCE_S) as client:
                yield Live(url, client, data, out)
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate(timeout=PATIENCE_S)[1]


class WiFi:
    """Relays connections to a link on this computer. While it is cut, bytes vanish and nobody is told."""

    def __init__(self, link):
        self.is_cut = False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._port = urlsplit(link).port
        self.link = urlsplit(link)._replace(netloc=f"127.0.0.1:{self._listener.getsockname()[1]}").geturl()
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, target):
        is_dead = False
        with suppress(OSError), source:
            while data := source.recv(65536):
                if not (is_dead := is_dead or self.is_cut):
                    target.sendall(data)
            if not (is_dead or self.is_cut):
                target.shutdown(socket.SHUT_RDWR)
