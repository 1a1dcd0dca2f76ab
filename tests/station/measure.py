"""Times the station at 1080p: its stop, its rate under browsers, a long history and a long roll.

meson devenv -C build env PYTHONPATH=$PWD/tests/pipelines:$PWD/tests/roll \\
    /usr/bin/python3 $PWD/tests/station/measure.py
"""

import fcntl
import itertools
import os
import signal
import socket
import sqlite3
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from browser import open_browser
from logs import PICTURES, defect, write_log
from rig import camera, station
from tools import CLOTH, frames, launch, wait_until

WIDTH, HEIGHT, RATE = 1920, 1080, 30
SIZE = f"width={WIDTH},height={HEIGHT}"
PIPE = (
    f"--camera=fdsrc blocksize=1048576 ! rawvideoparse format=gray8 {SIZE.replace(',', ' ')}"
    " framerate=1000/1 ! identity sync=true"  # which makes it live, and holds no frame back
)
SCALE = ["--line-scan", "--mm-per-pixel=1"]
STOPS, MANY = 200, 10_000


def weave(work: Path) -> np.ndarray:
    launch(
        f"{CLOTH} flaw-spacing=0 line-scan=true num-buffers=24 ! video/x-raw,{SIZE}"
        f" ! filesink location={work}/cloth"
    )
    return np.fromfile(work / "cloth", np.uint8).reshape(-1, HEIGHT, WIDTH)


@contextmanager
def fed_station(folder: Path, first: np.ndarray):
    """A station whose camera is a pipe, and the function that sends it a frame."""
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1 << 20)
    with open(writer, "wb") as pipe, station(folder, PIPE, *SCALE, stdin=reader) as line:

        def send(frame: np.ndarray) -> None:
            pipe.write(frame.data)
            pipe.flush()

        for frame in first:
            send(frame)
        wait_until(line.may_run)
        yield line, send


def stop_latency(work: Path, cloth: np.ndarray) -> None:
    took, clean, random = [], itertools.cycle(cloth), np.random.default_rng(1)
    with (
        fed_station(work / "stops", cloth) as (line, send),
        socket.create_connection(("127.0.0.1", line.modbus_port)) as plc,
    ):

        def may_run() -> bool:
            plc.sendall(bytes([0, 1, 0, 0, 0, 6, 1, 2, 0, 0, 0, 1]))
            return bool(plc.recv(64)[-1])

        for _ in range(STOPS):
            for _ in range(2):
                send(next(clean))
                time.sleep(1 / RATE)
            line.post("acknowledge")
            wait_until(may_run)
            holed, (y, x) = next(clean).copy(), random.integers(100, 900, 2)
            holed[y : y + 40, x : x + 40] = 255
            start = time.monotonic()
            send(holed)
            while may_run():
                time.sleep(0.001)
            took.append(1000 * (time.monotonic() - start))
    print("Stop, ms at 50%, 99% and most:", np.percentile(took, [50, 99, 100]).round(1))


def rate_of(send, cloth: np.ndarray, log: Path, count: int = 300) -> float:
    """With at most four frames on their way, so that none is dropped."""
    with log.open() as lines:
        lines.seek(0, os.SEEK_END)
        start, done = time.monotonic(), 0
        for sent, frame in zip(range(count), itertools.cycle(cloth), strict=False):
            while sent - done >= 4:
                time.sleep(0.002)
                done += lines.read().count('{"frame"')
            send(frame)
    return done / (time.monotonic() - start)


def watch_here(opened: ExitStack, line) -> None:
    """Three browsers on the station's own cores, the last of them stalled."""
    for _ in range(3):
        browser = opened.enter_context(open_browser())
        browser.get(f"http://127.0.0.1:{line.port}/")
    family = [str(browser.service.process.pid)]
    for parent in family:
        family += subprocess.run(["pgrep", "-P", parent], capture_output=True).stdout.split()
    for process in map(int, family[1:]):
        os.kill(process, signal.SIGSTOP)
        opened.callback(os.kill, process, signal.SIGCONT)


def watch_from_afar(opened: ExitStack, line) -> None:
    """Only the requests of three browsers, at the page's own pace. The last reads no answer."""
    done = threading.Event()

    def poll(path: str, seconds: float) -> None:
        while not done.wait(seconds):
            assert line.ask("GET", f"/api/{path}")[0] == 200

    for asked in [("status", 0.25), ("cameras/1/small.jpg", 0.125), ("rolls/1", 1)] * 2:
        thread = threading.Thread(target=poll, args=asked)
        thread.start()
        opened.callback(thread.join)
    opened.callback(done.set)
    stalled = opened.enter_context(socket.create_connection(("127.0.0.1", line.port)))
    stalled.sendall(b"GET /api/cameras/1/whole.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n" * 50)


def browsers(work: Path, cloth: np.ndarray, watch) -> None:
    folder = work / watch.__name__
    log = folder / "rolls/000001/frames.jsonl"
    with fed_station(folder, cloth) as (line, send), ExitStack() as opened:
        alone = rate_of(send, cloth, log)
        watch(opened, line)
        send(cloth[0])
        watched = rate_of(send, cloth[1:], log)
        print(f"{watch.__name__}: {watched:.1f} frames/s, {watched / alone:.0%} of the rate alone")
        time.sleep(1)
        before, start = len(frames(log)), time.monotonic()
        for sent, frame in zip(range(20 * RATE), itertools.cycle(cloth), strict=False):
            time.sleep(max(start + sent / RATE - time.monotonic(), 0))
            send(frame)
        time.sleep(1)
        print(f"  inspected at {RATE} frames/s: {len(frames(log)) - before} of {20 * RATE}")


def milliseconds(action) -> str:
    took = []
    for _ in range(5):
        start = time.monotonic()
        action()
        took.append(1000 * (time.monotonic() - start))
    return f"{np.median(took):.0f} ms, at most {max(took):.0f}"


def much_stored(work: Path) -> None:
    folder = work / "stored"
    with station(folder, camera(), "--mm-per-pixel=1") as line:
        wait_until(line.may_run)
    log = folder / "rolls/000001/frames.jsonl"
    marks = (defect(i * 37 % 900, 100 * i, picture=PICTURES[0]) for i in range(MANY))
    write_log(log, marks, 100 * MANY)
    with sqlite3.connect(folder / "station.db") as database:
        database.execute("UPDATE rolls SET stale = 1")
        database.executemany(
            "INSERT INTO rolls (name, article, loom, started, ended, cameras, limit_per_100_yd2,"
            " grade, points, inspected_area_m2, stale) VALUES (?1, ?2, ?3, datetime(?4,"
            " 'unixepoch'), datetime(?4, 'unixepoch'), 1, 40, 'pass', 9, 150, 0)",
            ((f"R{i}", f"A{i % 50}", str(i % 80), 1.7e9 + 5000 * i) for i in range(MANY)),
        )
    with station(folder, camera(), "--mm-per-pixel=1") as line, open_browser() as browser:
        assert len(line.get("rolls/1")["defects"]) == MANY
        for path in "rolls", "rolls?name=R77&loom=17", "trends", "rolls.csv", "rolls/1":
            print(f"GET {path}:", milliseconds(lambda path=path: line.ask("GET", f"/api/{path}")))
        print("A review:", milliseconds(lambda: line.post("rolls/1/defects/77", rejected=True)))
        browser.get(f"http://127.0.0.1:{line.port}/#review/1")
        wait_until(lambda: "10,000" in browser.find_element("id", "defect-title").text)
        step = """document.body.dispatchEvent(new KeyboardEvent('keydown',
            {key: 'ArrowRight', bubbles: true})); requestAnimationFrame(() =>
            setTimeout(arguments[0]))"""
        print("A step, drawn:", milliseconds(lambda: browser.execute_async_script(step)))
        assert " 6 of" in browser.find_element("id", "defect-title").text


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        woven = weave(Path(name))
        much_stored(Path(name))
        stop_latency(Path(name), woven)
        for watcher in watch_from_afar, watch_here:
            browsers(Path(name), woven, watcher)
