"""The same work through the command line, HTTP, MCP and Python. It needs `wrk`, and a wheel in target/wheels."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import inputs, names
from .kit import ROOT, Bench, heading, link_copy, row, run
from .linking import read

LOAD_SECONDS = 300
HTTP_BATCH = 500
MCP_BATCH = 200


@contextmanager
def serving(bench: Bench, home: Path) -> Iterator[tuple[str, int]]:
    """The server's address and its process."""
    command: list[str | Path] = [bench.binary, "serve", "--port", "0", "--home", home]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(iter(process.stderr or ())).split("//")[-1].strip(), process.pid
        finally:
            process.terminate()


@contextmanager
def installed_wheel() -> Iterator[Path]:
    """The Python of a clean environment outside the checkout."""
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "venv", folder)
        run(Path(folder, "bin/pip"), "-q", "install", "--no-index", *(ROOT / "target/wheels").glob("*.whl"))
        yield Path(folder, "bin/python")


def by_command(bench: Bench, home: Path, call: str, file: Path, lang: str, form: str, top: int) -> float:
    options = ["--top", str(top)] if call == "retrieve" else ["--lines"] * (call == "annotate" and form == "lines")
    return bench.xel(home, call, file, "--lang", lang, *options, "-o", os.devnull).seconds


def by_python(python: Path, home: Path, call: str, file: Path, lang: str, form: str, top: int) -> float:
    return float(run(python, ROOT / "scripts/time_package.py", home, call, file, lang, form, str(top)).stdout)


def by_http(address: str, call: str, items: list[str], lang: str) -> float:
    def post(start: int) -> None:
        connection = HTTPConnection(address)
        connection.request("POST", f"/v1/{call}?lang={lang}", json.dumps(items[start : start + HTTP_BATCH]))
        if (response := connection.getresponse()).status != 200:
            raise SystemExit(response.read().decode())
        response.read()

    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(post, range(0, len(items), HTTP_BATCH)))
    return time.perf_counter() - start


def by_mcp(bench: Bench, home: Path, call: str, items: list[str], lang: str) -> float:
    """As an agent calls it: a request at a time, and names in the largest lists that it takes."""
    lists = [{"names": items[start : start + MCP_BATCH]} for start in range(0, len(items), MCP_BATCH)]
    all_arguments = lists if call == "link" else [{"query" if call == "retrieve" else "text": each} for each in items]
    command: list[str | Path] = [bench.binary, "mcp", "--home", home]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(method: str, **params: object) -> None:
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            print(json.dumps(message), file=process.stdin, flush=True)
            if (answer := json.loads(next(iter(process.stdout or ())))).get("result", {}).get("isError"):
                raise SystemExit(answer)

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "0"})
        start = time.perf_counter()
        for arguments in all_arguments:
            ask("tools/call", name="search" if call == "retrieve" else call, arguments={**arguments, "lang": lang})
        return time.perf_counter() - start


def type_ahead(bench: Bench) -> None:
    """Each start of some names, in turn."""
    titles = [each["keywords"][0] for path in names.gold(bench, "popular") for each in read(path)[:20]]
    bench.xel(bench.home("world"), "verify")  # This reads the home into the page cache.
    with serving(bench, bench.home("world")) as (address, _):
        connection, times = HTTPConnection(address), []
        for prefix in (title[:length] for title in titles for length in range(1, min(len(title), 10))):
            start = time.perf_counter()
            connection.request("GET", f"/reconcile/suggest/entity?prefix={quote(prefix)}")
            connection.getresponse().read()
            times.append(1000 * (time.perf_counter() - start))
    cuts = statistics.quantiles(times, n=100)
    print(f"\ntype-ahead, {len(times):,} prefixes: median {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms")


def interfaces(bench: Bench) -> None:
    many, document = inputs.distinct(bench), inputs.document(bench)
    tenth = inputs.stored(bench, "tenth", lambda: inputs.lines(many)[: inputs.DISTINCT // 10])
    one = inputs.stored(bench, "one", lambda: ["Die Brücke am Fluss"])
    sentence = inputs.stored(bench, "sentence", lambda: ["Albert Einstein verließ Deutschland."])
    abstracts = inputs.stored(bench, "abstracts", lambda: inputs.lines(document)[:1000])
    cases = [
        ("one mention", "retrieve", one, "de", "lines", 10),
        ("10,000", "retrieve", tenth, "de", "lines", 10),
        *((f"2,000 {name}", "retrieve", file, "de", "lines", 10) for name, file in inputs.awkward(bench).items()),
        ("one mention", "link", one, "de", "lines", 0),
        ("10,000", "link", tenth, "de", "lines", 0),
        ("one sentence", "annotate", sentence, "de", "lines", 0),
        ("1,000 abstracts", "annotate", abstracts, "en", "lines", 0),
    ]
    heading("Seconds", "command", "HTTP", "MCP", "Python")
    home = bench.home("world")
    with installed_wheel() as python:
        for name, call, file, lang, form, top in cases:
            with serving(bench, home) as (address, _):
                times = (
                    by_command(bench, home, call, file, lang, form, top),
                    by_http(address, call, inputs.lines(file), lang),
                    by_mcp(bench, home, call, inputs.lines(file), lang),
                    by_python(python, home, call, file, lang, form, top),
                )
            row(f"`{call}`, {name}", *(f"{seconds:.2g}" if seconds < 10 else seconds for seconds in times))


def large_inputs(bench: Bench) -> None:
    heading("", "seconds", "peak MB")
    document = inputs.document(bench)
    start = inputs.stored(bench, "start", lambda: inputs.lines(document)[: len(inputs.lines(document)) // 10])
    for name, call, file, lang in (
        ("100,000 distinct names", "link", inputs.distinct(bench), "de"),
        ("one text of 0.5 MB", "annotate", start, "en"),
        ("one text of 5 MB", "annotate", document, "en"),
    ):
        made = bench.xel(bench.home("world"), call, file, "--lang", lang, "-o", os.devnull)
        row(f"`{call}`, {name}", made.seconds, f"{made.megabytes:,.0f}")


def package(bench: Bench) -> None:
    """The README's call on a batch, turn about with the command."""
    file = inputs.stored(bench, "tenth", lambda: inputs.lines(inputs.distinct(bench))[: inputs.DISTINCT // 10])
    case = bench.home("world"), "link", file, "de", "lines", 0
    with installed_wheel() as python:
        shares = [by_command(bench, *case) / by_python(python, *case) for _ in range(5)]
    print(f"\nPython links at {statistics.median(shares):.0%} of the command's rate")


def wrk(address: str, paths: Path, connections: int, seconds: int) -> dict[str, Any]:
    options = f"-t1 -c{connections} -d{seconds} --timeout 30".split()
    done = run("wrk", *options, "-s", Path(__file__).with_name("load.lua"), f"http://{address}", "--", paths)
    return dict(json.loads(done.stdout.splitlines()[-1]))


def own_megabytes(process: int) -> float:
    """Its memory without the mapped home."""
    return int(Path(f"/proc/{process}/status").read_text().split("RssAnon:")[1].split()[0]) / 1000


def load(bench: Bench) -> None:
    """One mention a request, with an update of 10,000 entities midway."""
    file = inputs.distinct(bench)
    mentions = inputs.lines(file)
    paths = inputs.stored(bench, "paths", lambda: [f"/v1/retrieve?lang=de&mention={quote(each)}" for each in mentions])
    with tempfile.TemporaryDirectory(dir=bench.work) as folder, ThreadPoolExecutor(1) as pool:
        link_copy(bench.home("train"), home := Path(folder, "home"))
        (added := Path(folder, "added.csv")).write_text(
            "id,label\n" + "".join(f"n{n},Novum {n}\n" for n in range(10_000))
        )
        rate = len(mentions) / by_command(bench, home, "retrieve", file, "de", "lines", 10)
        heading("Connections", "mentions/s", "of the command's", "errors", "median, ms", "p99, ms")
        with serving(bench, home) as (address, process):
            alone, running, memory = wrk(address, paths, 1, 15), pool.submit(wrk, address, paths, 64, LOAD_SECONDS), []
            for tenth in range(10):
                time.sleep(LOAD_SECONDS / 10.5)
                memory.append(own_megabytes(process))
                if tenth == 4:
                    bench.xel(home, "update", added)
            for name, each in ("1", alone), ("64", running.result()):
                row(
                    name,
                    f"{each['rate']:,.0f}",
                    f"{each['rate'] / rate:.0%}",
                    str(each["errors"]),
                    each["p50"],
                    each["p99"],
                )
        print("\nMB:", *(f"{each:.0f}" for each in memory))
