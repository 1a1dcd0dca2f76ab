"""What the tests of the program and the scripts share. Both are found on PATH."""

import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
WIDTH, HEIGHT = 320, 256
CLOTH = "fabrictestsrc seed=3 weave=twill yarn-size=5"
MODE = f"video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT},framerate=25/1"
FLAW = {"x": 140, "y": 100, "width": 24, "height": 20}
WITH_FLAW = "flaws=hole:{x},{y},{width},{height}".format(**FLAW)

Line = dict[str, Any]
Result = subprocess.CompletedProcess[str]


def run(*command: object, status: int = 0, **options: Any) -> Result:
    words = [str(word) for word in command]
    options.setdefault("timeout", 600)
    result = subprocess.run(words, capture_output=True, text=True, errors="replace", **options)
    assert result.returncode == status, f"{result.returncode}: {result.stdout}{result.stderr}"
    return result


def inspect(*arguments: object, status: int = 0, **options: Any) -> Result:
    return run("fabric-inspect", *arguments, status=status, **options)


def refusal(*arguments: object, status: int = 1, **options: Any) -> str:
    """The one line in which the program says what is wrong."""
    line, *more = inspect(*arguments, status=status, **options).stderr.splitlines()
    assert not more, "\n".join([line, *more])
    return line


def launch(description: str) -> None:
    run("gst-launch-1.0", "-q", *description.split())


def read_log(path: Path) -> list[Line]:
    """Every whole line: a running program may be in the middle of the last."""
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def frames(path: Path) -> list[Line]:
    log = path / "frames.jsonl" if path.is_dir() else path
    return [line for line in read_log(log) if "frame" in line]


def gaps(log: Path) -> list[Line]:
    return [line for line in read_log(log) if line.get("record") == "missed"]


def pixels(path: Path) -> NDArray[Any]:
    return np.array(Image.open(path))


def finds_flaw(line: Line) -> bool:
    x, y = FLAW["x"] + FLAW["width"] / 2, FLAW["y"] + FLAW["height"] / 2
    return any(
        0 <= x - box["x"] < box["width"] and 0 <= y - box["y"] < box["height"]
        for box in line["defects"]
    )


def decoded_frames(video: Path) -> int:
    decode = ("!", "matroskademux", "!", "jpegdec", "!", "fakesink", "silent=false")
    output = run("gst-launch-1.0", "-v", "fdsrc", *decode, stdin=video.open("rb")).stdout
    return output.count("last-message = chain")


def wait_until(condition: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def background(*command: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen([str(word) for word in command], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()
