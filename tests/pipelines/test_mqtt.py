"""`run --mqtt`, against a real broker."""

import socket
from pathlib import Path

from broker import broker, messages
from tools import (
    CLOTH,
    MODE,
    WITH_FLAW,
    background,
    frames,
    free_port,
    inspect,
    refusal,
    wait_until,
)

CAMERA = ["--camera", f"{CLOTH} flaw-spacing=0 speed=32 {WITH_FLAW} ! {MODE}", "--mm-per-pixel=1"]
LIVE = ["--camera", f"{CLOTH} flaw-spacing=0 is-live=true ! {MODE}"]


def test_defects_alarms_and_rolls_but_no_frames(tmp_path: Path, out: Path) -> None:
    port, name = free_port(), 'a/#+ "b"'
    with broker(tmp_path, port) as heard:
        options = [f"--mqtt=mqtt://127.0.0.1:{port}/mill/7", "--set=alarm-score=2", "--roll", name]
        inspect("run", *CAMERA, "--frames=12", "-o", out, *options)
        wait_until(lambda: messages(heard, "mill/7/status") == ["online", "offline"])

    (defect,), (alarm,), (roll,) = (
        messages(heard, f"mill/7/{t}") for t in ("defect", "alarm", "roll")
    )
    assert defect["id"] == alarm["id"] and alarm["alarm"] == "severe"
    assert defect["roll"] == roll["roll"] == name
    assert roll["points"] == defect["points"] > 0
    assert len(heard.read_text().splitlines()) == 5


def test_a_late_broker_and_the_last_will(tmp_path: Path, out: Path) -> None:
    port = free_port()
    with background(
        "fabric-inspect", "run", *LIVE, "-o", out, f"--mqtt=mqtt://127.0.0.1:{port}"
    ) as run:
        wait_until(lambda: len(frames(out)) > 5)
        with broker(tmp_path, port) as heard:
            wait_until(lambda: messages(heard, "fabricinspect/status") == ["online"])
            run.kill()
            wait_until(lambda: messages(heard, "fabricinspect/status") == ["online", "offline"])


def test_a_mute_broker_and_a_wrong_address(out: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"mqtt://me:secret@127.0.0.1:{mute.getsockname()[1]}"
        said = inspect("run", *CAMERA, "--frames=12", "-o", out, "--mqtt", url).stderr
    assert len(frames(out)) == 12 and "secret" not in said
    for wrong in ("127.0.0.1", "mqtt://127.0.0.1/a/+", "http://127.0.0.1"):
        assert "--mqtt takes" in refusal("run", *CAMERA, "-o", out, "--mqtt", wrong, status=2)
