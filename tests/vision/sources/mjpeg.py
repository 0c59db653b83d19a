"""An IP camera on the loopback interface, which can stall and hang up."""

import base64
import itertools
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import cv2

from tests.vision.sources.clips import quarters

LONGEST_S = 120  # no connection outlives a test that failed


class MjpegServer(ThreadingHTTPServer):
    def __init__(self, images=None, rate_hz=20, login=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        self.rate_hz, self.login, self.requests, self.calls_ended = rate_hz, login, 0, 0
        self.flowing = Event()
        self.show(images or [quarters()])
        self.resume()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.hang_up()
        self.shutdown()
        self.server_close()

    def show(self, images):
        self.jpegs = itertools.cycle([cv2.imencode(".jpg", image)[1].tobytes() for image in images])

    def stall(self):
        """Keep connections open, and send nothing."""
        self.flowing.clear()

    def resume(self):
        self.flowing.set()

    def hang_up(self):
        self.calls_ended += 1


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        login = self.server.login
        if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
            self._begin(401, "WWW-Authenticate", 'Basic realm="camera"')
        elif self.path == "/":
            self._begin(200, "Content-Type", "text/html")
            self.wfile.write(b"<!doctype html><title>IP camera</title><img src='/video'>")
        elif self.path != "/video":
            self._begin(404, "Content-Type", "text/plain")
        else:
            self._begin(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
            with suppress(OSError):
                self._send_pictures(self.server)

    def _begin(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def _send_pictures(self, server):
        call, began = server.calls_ended, time.monotonic()
        for count in range(LONGEST_S * server.rate_hz):
            time.sleep(max(0, began + count / server.rate_hz - time.monotonic()))
            if server.calls_ended != call:
                return
            if server.flowing.is_set():
                jpeg = next(server.jpegs)
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    def log_message(self, *_):
        pass
