#!/usr/bin/python3
"""Runs a live camera under random upsets, and checks that each of its frames is logged once.

upsets.py SECONDS SEED FOLDER

GST_PLUGIN_PATH_1_0 must have the build's tests/pipelines/stand-ins.
"""

import os
import random
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

from tools import Line, background, frames, read_log, wait_until

RATE = 25


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def upset(program: subprocess.Popen[str], chance: random.Random, pulled: Path, said: int) -> None:
    kind = chance.choice(["roll", "burst", "stall", "drop-out", "read", "calm"])
    if kind in ("roll", "burst"):
        for _ in range(1 if kind == "roll" else 20):
            program.send_signal(signal.SIGUSR1)
            time.sleep(0.01)
    elif kind == "stall":
        program.send_signal(signal.SIGSTOP)
        time.sleep(chance.uniform(0.1, 1))
        program.send_signal(signal.SIGCONT)
    elif kind == "drop-out":
        pulled.touch()
        time.sleep(chance.uniform(0.1, 1.5))
        pulled.unlink()
    elif kind == "read" and chance.random() < 0.1 and select.select([said], [], [], 0)[0]:
        os.read(said, 1 << 20)
    time.sleep(chance.uniform(0.1, 1))


def account(logs: list[list[Line]]) -> tuple[int, int]:
    """Frames inspected and missed. Each frame's time must be that of its place in the count."""
    inspected = missed = 0
    for log in logs:
        assert log[-1]["record"] == "totals"
        for line in log:
            if "frame" in line:
                assert line["frame"] == inspected, line
                assert round(line["stream_time"] * RATE) == inspected + missed, line
                inspected += 1
            elif line["record"] == "missed":
                missed += line["frames"]
    return inspected, missed


def endure(seconds: float, seed: int, folder: Path) -> list[float]:
    """Returns the memory in each tenth of the time."""
    out, pulled, chance = folder / "out", folder / "pulled", random.Random(seed)
    camera = f"countingsrc pulled={pulled} ! video/x-raw,framerate={RATE}/1"
    command = ["fabric-inspect", "run", "--camera", camera, "-o", out, "--max-recording=20"]
    said, says = os.pipe()
    memory: list[float] = []
    with background(*command, "--mm-per-pixel=1", stdout=says, stderr=says) as program:
        wait_until(lambda: frames(out))
        began = time.monotonic()
        while (done := (time.monotonic() - began) / seconds) < 1:
            upset(program, chance, pulled, said)
            memory += [resident_megabytes(program.pid)] * (int(10 * done) + 1 - len(memory))
        program.send_signal(signal.SIGHUP)
        assert program.wait(60) == 0

    logs = [read_log(path) for path in out.glob("*.jsonl")]
    logs.sort(key=lambda log: next(line["frame"] for line in log if "frame" in line))
    inspected, missed = account(logs)
    assert len(list(out.rglob("roll.json"))) == len(logs)
    print(f"{len(logs)} rolls, {inspected} frames inspected, {missed} missed")
    print("resident MB:", *(f"{megabytes:.0f}" for megabytes in memory))
    return memory


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # or under nohup, the program would ignore it too
    tenths = endure(float(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
    sys.exit(tenths[-1] > 1.1 * tenths[2])
