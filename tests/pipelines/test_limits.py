"""Past a limit, the program refuses at once; and a full disk is an error."""

import os
import resource
import signal
import struct
import subprocess
import zlib
from collections.abc import Callable
from pathlib import Path

import pytest
from tools import CLOTH, MODE, frames, inspect, refusal, run


def capped(kind: int, limit: int) -> Callable[[], None]:
    def cap() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return cap


MEMORY = {"preexec_fn": capped(resource.RLIMIT_DATA, 1 << 30)}


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


@pytest.mark.parametrize("name", ["huge.png", "huge.video"])
@pytest.mark.parametrize("size", [(30000, 30000), (40000, 64)])
def test_huge_frame(tmp_path: Path, out: Path, size: tuple[int, int], name: str) -> None:
    header = struct.pack(">IIBBBBB", *size, 8, 2, 0, 0, 0)
    chunks = (
        chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(1 << 20))) + chunk(b"IEND", b"")
    )
    (tmp_path / name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)

    assert "32768" in refusal("run", tmp_path / name, "-o", out, **MEMORY)


def test_huge_bmp(tmp_path: Path, out: Path) -> None:
    """Of run lengths, so that a few bytes claim a huge frame."""
    header = struct.pack("<IiiHHIIiiII", 40, 30000, 30000, 1, 8, 1, 2, 0, 0, 1, 0)
    start = struct.pack("<2sIII", b"BM", 60, 0, 58)
    (tmp_path / "huge.bmp").write_bytes(start + header + bytes(4) + b"\0\1")

    assert "huge.bmp" in refusal("run", tmp_path / "huge.bmp", "-o", out, **MEMORY)


@pytest.mark.parametrize("option", ["--recipe", "--model"])
def test_huge_recipe_or_model(cloth: Path, tmp_path: Path, out: Path, option: str) -> None:
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(8 << 30)

    assert "64 MiB" in refusal("run", cloth / "fresh.png", "-o", out, option, file.name, **MEMORY)


@pytest.mark.parametrize("options", [[], ["--no-annotation"]])
def test_full_disk(out: Path, options: list[str]) -> None:
    camera = ["--camera", f"{CLOTH} ! {MODE}", "--frames=2000"]
    # The first run may write GStreamer's registry, which is larger than this disk.
    inspect("run", *camera, "--frames=1", "-o", out / "warm")
    full = capped(resource.RLIMIT_FSIZE, 20000)
    result = inspect("run", *camera, "-o", out, *options, status=1, preexec_fn=full)

    assert ("frames.jsonl" if options else "annotated.mkv") in result.stderr
    assert frames(out)
    assert (out / "frames.jsonl").read_text().endswith("\n")


@pytest.mark.parametrize("megabytes", [500, 800, 1200, 2000])
def test_little_address_space(video: Path, out: Path, megabytes: int) -> None:
    command = ["fabric-inspect", "run", str(video), "-o", str(out)]
    cap = capped(resource.RLIMIT_AS, megabytes << 20)
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, preexec_fn=cap)

    assert result.returncode == 0 or (result.returncode == 1 and megabytes < 2000), result.stderr
    assert len(frames(out)) == 12 if result.returncode == 0 else result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes a user that has no other processes")
def test_few_processes(out: Path) -> None:
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    stranger = ["setpriv", "--reuid=54321", *reading, "prlimit", "--nproc=3", "fabric-inspect"]
    said = run(*stranger, "run", "--camera", CLOTH, "-o", out, status=1, timeout=60).stderr
    assert "ulimit -u" in said
