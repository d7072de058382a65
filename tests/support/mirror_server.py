"""mirror_server.py FOLDER LOG [FAULT...]: serves FOLDER on loopback, and prints its process id and address.

A fault is KIND:TEXT or KIND:TEXT:TIMES, and hits the requests whose path contains TEXT:
  cut      closes the connection after 100,000 bytes    stall    sends as much, and then nothing
  drop     like cut, without announcing a length        norange  ignores Range
  login    answers with a web page                      endless  sends spaces for ever
  NUMBER   answers with that status                     s3       answers 403 for an absent file
  trickle  sends 4 bytes a second                       busy=N   answers 429 for N seconds, and says so
tls:FILE serves https with that key and certificate. It also answers as a proxy, from the same folder.
"""

import os
import shutil
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

PART = 100_000
folder, log = Path(sys.argv[1]), Path(sys.argv[2])
faults = [[*fault.split(":"), "-1"][:3] for fault in sys.argv[3:]]
first_asked = {}


def faults_for(path):
    kinds = set()
    for fault in faults:
        kind, text, times = fault
        if text in path and int(times) != 0:
            fault[2] = int(times) - 1
            kinds.add(kind)
    return kinds


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        with log.open("a") as file:
            print(
                self.command, self.path, self.headers.get("Range", "whole"), file=file
            )

    def start(self, status, length=None, content_range=None, retry_after=None):
        self.send_response(status)
        if self.path.endswith("/"):  # pip reads no index page without it
            self.send_header("Content-Type", "text/html")
        if retry_after:
            self.send_header("Retry-After", retry_after)
        if length is not None:
            self.send_header("Content-Length", str(length))
        if content_range:
            self.send_header("Content-Range", content_range)
        self.end_headers()

    def do_GET(self):
        path = urlsplit(self.path).path
        path += "index.html" if path.endswith("/") else ""
        kinds, file = faults_for(path), folder / path.lstrip("/")
        busy = next((kind[5:] for kind in kinds if kind.startswith("busy=")), "0")
        if time.time() < first_asked.setdefault(path, time.time() - 0.01) + int(busy):
            self.start(429, 0, retry_after=busy)
        elif statuses := [int(kind) for kind in kinds if kind.isdigit()]:
            self.start(statuses[0], 0)
        elif "login" in kinds:
            self.start(200)
            self.wfile.write(b"\n<!DOCTYPE html><title>Log in</title>")
        elif "endless" in kinds:
            self.start(200)
            while True:
                self.wfile.write(b" " * PART)
        elif file.is_file():
            self.send_file(file, kinds)
        else:
            self.start(403 if "s3" in kinds else 404, 0)

    do_HEAD = do_GET

    def send_file(self, file, kinds):
        size = file.stat().st_size
        wanted = None if "norange" in kinds else self.headers.get("Range")
        first = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0
        if wanted and first >= size:
            self.start(416, 0)
            return
        length = None if "drop" in kinds else size - first
        self.start(
            206 if wanted else 200,
            length,
            wanted and f"bytes {first}-{size - 1}/{size}",
        )
        if self.command == "HEAD":
            return
        with file.open("rb") as content:
            content.seek(first)
            if kinds & {"cut", "drop", "stall"}:
                self.wfile.write(content.read(PART))
                time.sleep(60 if "stall" in kinds else 0)
            elif "trickle" in kinds:
                while self.wfile.write(content.read(1)):
                    time.sleep(0.25)
            else:
                shutil.copyfileobj(content, self.wfile, 1 << 20)


class Server(ThreadingHTTPServer):
    request_queue_size = 32

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # clients hang up on purpose
            super().handle_error(request, client_address)


server, scheme = Server(("127.0.0.1", 0), Handler), "http"
for kind, certificate, _ in faults:
    if kind == "tls":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket, scheme = (
            context.wrap_socket(server.socket, server_side=True),
            "https",
        )
print(os.getpid(), f"{scheme}://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
