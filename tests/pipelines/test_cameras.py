"""The scripts and the program on Aravis's fake GigE camera, and on an RTSP server.

Looking for a GigE camera broadcasts on every interface. So all of it runs in a network namespace
that has nothing but loopback.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from tools import (
    ROOT,
    background,
    decoded_frames,
    finds_flaw,
    frames,
    gaps,
    read_log,
    run,
    wait_until,
)

GIGE = "video/x-raw,format=GRAY8,width=256,height=256,framerate=10/1"
RTSP = "rtsp://me:secret@127.0.0.1:8554/cloth"
SCRIPTS = {
    "gige": [ROOT / "pipelines/aravis.sh", "-c", GIGE, "127.0.0.1"],
    "rtsp": [ROOT / "pipelines/rtsp.sh", RTSP],
}
INPUTS = {
    "gige": ["--camera", f"aravissrc camera-name=127.0.0.1 do-timestamp=true ! {GIGE}"],
    "rtsp": [RTSP],
}


@pytest.fixture
def isolated() -> Iterator[list[str]]:
    """The words that put a command in this test's namespace."""
    unshare = ["unshare", "--net"] + (["--map-root-user"] if os.geteuid() else [])
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("this user may not make a network namespace")
    hold = "ip link set lo up && echo ready && exec cat"
    with background(
        *unshare, "sh", "-c", hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout and holder.stdout.readline() == "ready\n"
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        yield ["nsenter", f"--target={holder.pid}", "--net", *user]


@contextmanager
def camera(isolated: list[str], kind: str, *options: object) -> Iterator[subprocess.Popen[str]]:
    command, port = {
        "gige": (["arv-fake-gv-camera-0.8", "-i", "127.0.0.1"], ":3956"),
        "rtsp": ([sys.executable, str(Path(__file__).with_name("rtsp_camera.py"))], ":8554"),
    }[kind]
    with background(*isolated, *command, *options) as process:
        wait_until(lambda: port in run(*isolated, "ss", "-lntu").stdout)
        yield process


def logged(folder: Path) -> int:
    return sum(len(frames(log)) for log in folder.rglob("*.jsonl"))


def recorded(folder: Path) -> list[int]:
    return [decoded_frames(video) for video in sorted(folder.rglob("*.mkv"))]


def test_gige_script_records(isolated: list[str], out: Path) -> None:
    script, *arguments = SCRIPTS["gige"]
    with camera(isolated, "gige"):
        run(*isolated, script, "-o", out, "-n", 10, *arguments, "sensitivity=0.5")

    assert logged(out) == 10
    assert 0 < sum(recorded(out)) <= 10


@pytest.mark.parametrize("kind", ["gige", "rtsp"])
@pytest.mark.parametrize("use", ["script", "program"])
def test_reconnects_and_logs_the_gap(isolated: list[str], out: Path, kind: str, use: str) -> None:
    script, *arguments = SCRIPTS[kind]
    command = (
        [script, "-o", out, *arguments]
        if use == "script"
        else ["fabric-inspect", "run", "-o", out, *INPUTS[kind]]
    )

    with (
        camera(isolated, kind) as first,
        background(*isolated, *command, stderr=subprocess.PIPE) as inspector,
    ):
        wait_until(lambda: logged(out) >= 5)
        # Behind aravissrc, the muxer can be some frames late in starting.
        wait_until(lambda: any(video.stat().st_size > 5000 for video in out.rglob("*.mkv")))
        first.kill()
        (log,) = out.rglob("*.jsonl")
        wait_until(lambda: "-lost" in log.read_text())
        before, gaps_before = logged(out), len(gaps(log))
        with camera(isolated, kind):
            wait_until(lambda: logged(out) >= 2 * before + 5)
            inspector.send_signal(signal.SIGINT)
            errors = inspector.communicate()[1]

    assert inspector.returncode == 0, errors
    assert None in [gap["frames"] for gap in gaps(log)[gaps_before:]]  # neither has a counter
    assert read_log(log)[-1]["record"] == "totals"
    assert sum(recorded(out)) > before
    assert "dropped out" in errors
    assert "secret" not in errors + log.read_text()


@pytest.fixture
def features(isolated: list[str], tmp_path: Path) -> Path:
    """A description of the fake camera as a line-scan one with Mono12 and no Mono16."""
    with camera(isolated, "gige"):
        text = run(*isolated, "arv-tool-0.8", "-a", "127.0.0.1", "genicam").stdout.rstrip("\0\n")
    for old, new in {
        '"Mono16"': '"Mono12"',
        "17825799": "17825797",
        'EnumEntry Name="AcquisitionStart"': 'EnumEntry Name="LineStart"',
        '"Line0"': '"Line1"',
    }.items():
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "camera.xml").write_text(text)
    return tmp_path / "camera.xml"


def test_mono12_needs_no_depth(isolated: list[str], features: Path, out: Path) -> None:
    source = f"aravissrc camera-name=127.0.0.1 ! {GIGE.replace('GRAY8', 'GRAY16_LE')}"
    with camera(isolated, "gige", "-g", features):
        run(*isolated, "fabric-inspect", "run", "--camera", source, "--frames=3", "-o", out)

    assert logged(out) == 3


def test_a_triggered_camera_waits_until_its_cable_is_pulled(isolated: list[str], out: Path) -> None:
    trigger = "TriggerSelector=FrameStart TriggerSource=Software TriggerMode=On"
    source = f'aravissrc camera-name=127.0.0.1 features="{trigger} TriggerSoftware"'
    command = ["fabric-inspect", "run", "-o", out, "--camera", f"{source} ! {GIGE[:-4]}0/1"]
    with camera(isolated, "gige") as device, background(*isolated, *command) as program:
        wait_until(lambda: logged(out) == 1)
        time.sleep(5)  # Aravis gives up after 2 s
        assert program.poll() is None
        assert logged(out) == 1 and "source-lost" not in (out / "frames.jsonl").read_text()
        device.kill()
        wait_until(lambda: "source-lost" in (out / "frames.jsonl").read_text())


def aravis_commands() -> list[str]:
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    blocks = re.findall(r"^```shell\n(.*?)^```", pages, re.M | re.S)
    commands = re.split(r"^(?=\S)", "".join(blocks), flags=re.M)
    return [command for command in commands if re.search(r"aravis(src|\.sh)", command)]


@pytest.mark.parametrize("number", range(len(aravis_commands())))
def test_the_manuals_aravis_commands(
    isolated: list[str], features: Path, recipe: Path, tmp_path: Path, number: int
) -> None:
    command = aravis_commands()[number]
    for old, new in {
        "192.0.2.10": "127.0.0.1",
        "width=4096": "width=2048",  # the fake sensor's
        "denim.recipe": str(recipe),
        "pipelines/": f"{ROOT}/pipelines/",
        "autovideosink": "fakesink",
    }.items():
        command = command.replace(old, new)
    with (
        camera(isolated, "gige", "-g", features),
        background(*isolated, "bash", "-c", f"exec {command}", cwd=tmp_path) as program,
    ):
        wait_until(lambda: logged(tmp_path) or program.poll() is not None)
        assert program.poll() is None, command


def test_program_gives_up_when_told_to(isolated: list[str], out: Path) -> None:
    command = ["fabric-inspect", "run", RTSP, "-o", out, "--reconnect=1"]
    with camera(isolated, "rtsp") as server, background(*isolated, *command) as program:
        wait_until(lambda: logged(out) >= 3)
        server.kill()
        assert program.wait() == 1

    assert (out / "roll.html").exists()


def test_script_starts_a_roll_and_loses_no_frame(isolated: list[str], out: Path) -> None:
    script, *arguments = SCRIPTS["rtsp"]
    with camera(isolated, "rtsp"), background(*isolated, script, "-o", out, *arguments) as shell:
        wait_until(lambda: logged(out) >= 3)
        (first,) = out.rglob("*.jsonl")
        shell.send_signal(signal.SIGUSR1)
        wait_until(lambda: logged(out) >= len(frames(first)) + 5)
        shell.terminate()
        assert shell.wait() == 0

    (second,) = set(out.rglob("*.jsonl")) - {first}
    assert frames(second)[0]["frame"] == frames(first)[-1]["frame"] + 1
    assert len(list(out.rglob("roll.html"))) == 2


@pytest.mark.parametrize("kind", ["aravis", "rtsp", "file"])
def test_plain_launch_lines(isolated: list[str], video: Path, tmp_path: Path, kind: str) -> None:
    name = {"aravis": "127.0.0.1", "rtsp": RTSP, "file": video}[kind]
    example = ROOT / "pipelines/examples/launch.sh"
    with (
        camera(isolated, "gige" if kind == "aravis" else "rtsp"),
        background(*isolated, example, kind, name, cwd=tmp_path),
    ):
        wait_until(lambda: logged(tmp_path) >= 3 and sum(recorded(tmp_path)) > 0)


def test_scripts_name_what_is_wrong(isolated: list[str], out: Path) -> None:
    absent = run(ROOT / "pipelines/v4l2.sh", "-o", out, out / "video9", status=1)
    assert "video9" in absent.stderr

    script, *arguments = SCRIPTS["rtsp"]
    with camera(isolated, "rtsp"):
        wrong = run(*isolated, script, "-o", out, *arguments, f"recipe={out}/absent", status=1)
    assert "absent" in wrong.stderr


def test_file_script_shows_instead_of_recording(video: Path, out: Path) -> None:
    no_display = {**os.environ, "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    run(
        ROOT / "pipelines/file.sh",
        "-o",
        out,
        "-v",
        "-s",
        "blocksize=999",
        video,
        env=no_display,
        timeout=120,
    )

    assert (logged(out), recorded(out)) == (12, [])


def test_file_script_takes_any_name_and_caps_its_video(
    video: Path, recipe: Path, tmp_path: Path
) -> None:
    out = tmp_path / 'é "5%d" ! \\x'
    out.mkdir()
    named, learnt = (shutil.copy(file, out / f"it's {file.stem}") for file in (video, recipe))
    run(ROOT / "pipelines/file.sh", "-o", out, "-m", 1, named, f"recipe={learnt}")

    (log,) = out.rglob("*.jsonl")
    assert len(frames(log)) == sum(recorded(out)) == 12
    assert finds_flaw(frames(log)[0])
    assert len(list(out.rglob("roll.json"))) == 1
    assert all(piece.stat().st_size <= 100_000 for piece in out.rglob("*.mkv"))
