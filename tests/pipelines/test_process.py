"""What goes on around a run cannot stop it, or ends it with its files complete."""

import json
import os
import select
import signal
import subprocess
from pathlib import Path

from tools import CLOTH, MODE, background, frames, inspect, read_log, refusal, run, wait_until
from upsets import endure

LIVE = ["--camera", f"{CLOTH} flaw-spacing=0 is-live=true ! {MODE}"]
# Every frame has a defect with an alarm, so there is much to say.
TALKATIVE = ["--camera", f"{CLOTH} flaw-spacing=60 speed=128 ! {MODE}", "--set=alarm-score=1"]


def full_pipe() -> tuple[int, int]:
    reading, writing = os.pipe()
    while select.select([], [writing], [], 0)[1]:
        os.write(writing, bytes(4096))
    return reading, writing


def test_a_second_run_may_not_replace_a_running_one(out: Path) -> None:
    with background("fabric-inspect", "run", *LIVE, "-o", out) as first:
        wait_until(lambda: frames(out))
        assert "still running" in refusal("run", *LIVE, "-o", out, "--overwrite")
        first.terminate()
        assert first.wait() == 0
    assert frames(out)[0]["frame"] == 0


def test_a_closed_terminal_ends_it_with_a_report(out: Path) -> None:
    with background("fabric-inspect", "run", *LIVE, "-o", out) as program:
        wait_until(lambda: frames(out))
        program.send_signal(signal.SIGHUP)
        program.send_signal(signal.SIGHUP)
        assert program.wait() == 0
    assert json.loads((out / "roll.json").read_text())["finished"]


def test_readers_that_stall_or_leave_hold_nothing_up(out: Path) -> None:
    _, stalled = full_pipe()
    gone, closed = os.pipe()
    os.close(gone)
    for name, pipe in (("stalled", stalled), ("closed", closed)):
        command = ["fabric-inspect", "run", *TALKATIVE, "--frames=20", "-o", out / name]
        with background(*command, stdout=pipe, stderr=pipe) as program:
            assert program.wait(120) == 0
        assert json.loads((out / name / "roll.json").read_text())["defects"]


def test_a_log_pipe_may_stall_and_loses_nothing(tmp_path: Path, out: Path) -> None:
    os.mkfifo(pipe := tmp_path / "log")
    command = ["run", *TALKATIVE, "--frames=150", "-o", out, f"--set=log={pipe}"]
    with background("fabric-inspect", *command) as program, pipe.open() as log:
        video = out / "annotated.mkv"
        wait_until(lambda: video.exists() and video.read_bytes().count(b"JFIF") >= 145)
        text = log.read()
        assert program.wait() == 0
    assert len(text) > 2 << 16  # more than the pipe holds
    assert json.loads(text.splitlines()[-1])["frames_inspected"] == 150


def test_a_closed_log_pipe_is_an_error_and_no_signal() -> None:
    gone, closed = os.pipe()
    line = f"{CLOTH} ! {MODE} ! fabricinspect log=/dev/fd/{closed} ! fakesink".split()
    with background("gst-launch-1.0", *line, pass_fds=[closed], stderr=subprocess.PIPE) as launcher:
        os.read(gone, 1)
        os.close(gone)
        assert "Broken pipe" in launcher.communicate()[1]
    assert launcher.returncode == 1


def test_learning_into_an_existing_file_is_refused_at_the_start(recipe: Path) -> None:
    line = f"{CLOTH} ! fabricinspect learn={recipe} ! fakesink"
    result = run("gst-launch-1.0", *line.split(), status=255)
    assert "File exists" in result.stderr and "PLAYING" not in result.stdout


def test_live_cameras_log_the_time_of_day(out: Path) -> None:
    inspect("run", *LIVE, "--frames=5", "-o", out)
    clocks = [line["clock"] for line in read_log(out / "frames.jsonl") if "clock" in line]
    assert len(clocks) == 5
    assert abs(clocks[-1] - (out / "frames.jsonl").stat().st_mtime) < 30


def test_every_frame_is_logged_once_under_upsets(tmp_path: Path) -> None:
    endure(8, 1, tmp_path)
    lost = [line for log in tmp_path.rglob("*.jsonl") for line in read_log(log)]
    assert {line["version"] for line in lost if line.get("record") == "source-lost"} == {1}
