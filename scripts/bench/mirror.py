"""A loopback server with the benchmark's files under their publishers' paths, which misbehaves by turns."""

import contextlib
import itertools
import threading
from collections import defaultdict
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MOODS = ("503", "redirect", "page", "cut", "ignore range and cut", "cut", "fine")
CUT_BYTES = 20_000_000


@contextlib.contextmanager
def serve(files: dict[str, Path], turns: tuple[str, ...] = MOODS) -> Iterator[str]:
    moods: dict[str, Iterator[str]] = defaultdict(lambda: itertools.cycle(turns))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            file = files.get(self.path.removeprefix("/moved"))
            mood = next(moods[self.path]) if self.path in files else "fine"
            if file is None or mood == "503":
                return self.answer(503 if file else 404, {"Content-Length": 0})
            if mood == "redirect":
                return self.answer(302, {"Location": f"/moved{self.path}", "Content-Length": 0})
            if mood == "page":
                self.answer(200, {"Content-Type": "text/html"})
                self.wfile.write(b"<html>Down for maintenance</html>")
                return None
            size = file.stat().st_size
            start = 0 if "ignore" in mood else int(self.headers.get("Range", "bytes=0-")[6:-1])
            ranged = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if start else {}
            self.answer(206 if start else 200, {"Content-Length": size - start, **ranged})
            with file.open("rb") as content, contextlib.suppress(ConnectionError):
                self.connection.sendfile(content, start, min(CUT_BYTES, size // 3) if "cut" in mood else None)
            return None

        def answer(self, status: int, headers: dict[str, str | int]) -> None:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
