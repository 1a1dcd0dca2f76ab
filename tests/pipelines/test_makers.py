"""Stand-ins that behave as Allied Vision's and Basler's sources do; and Bayer data."""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image
from tools import (
    CLOTH,
    MODE,
    WITH_FLAW,
    background,
    finds_flaw,
    frames,
    gaps,
    inspect,
    pixels,
    read_log,
    wait_until,
)


def test_vimba_gain_and_silent_drops(tmp_path: Path, out: Path) -> None:
    pulled = tmp_path / "pulled"
    command = ["run", "--camera", f"vmbsrc pulled={pulled}", "--frames=50", "--mm-per-pixel=1"]
    command.append("--limit=100000")  # so that the gap alone decides the grade of so short a roll
    with background("fabric-inspect", *command, "-o", out, stderr=subprocess.PIPE) as program:
        wait_until(lambda: frames(out))
        pulled.touch()
        time.sleep(1)  # in which more than a frame of cloth goes by
        pulled.unlink()
        assert "gain to 0" in program.communicate()[1]

    roll = json.loads((out / "roll.json").read_text())
    assert (roll["grade"], roll["length_known"]) == ("incomplete", False)


def test_vimba_pulled_cable_is_noticed(tmp_path: Path, out: Path) -> None:
    pulled, log = tmp_path / "pulled", out / "frames.jsonl"
    with background("fabric-inspect", "run", "--camera", f"vmbsrc pulled={pulled}", "-o", out):
        wait_until(lambda: len(frames(out)) > 2)
        pulled.touch()
        wait_until(lambda: any(line.get("record") == "source-lost" for line in read_log(log)))
        pulled.unlink()
        wait_until(lambda: None in [gap["frames"] for gap in gaps(log)])


def test_pylon_rate_and_block_ids_that_wrap(out: Path) -> None:
    camera = "pylonsrc drop-every=10 ! video/x-raw,framerate=5/1"
    said = inspect("run", "--camera", camera, "--frames=11", "-o", out).stderr

    assert "30 frames/s" not in said
    missed = [gap["frames"] for gap in gaps(out / "frames.jsonl")]
    assert missed and sum(missed) + 10 == round(frames(out)[-1]["stream_time"] * 5)
    assert (
        "30 frames/s" in inspect("run", "--camera=pylonsrc", "--frames=1", "-o", out / "2").stderr
    )


def test_bayer_is_taken_and_is_recognised_as_grey(cloth: Path, tmp_path: Path, out: Path) -> None:
    camera = f"{CLOTH} {WITH_FLAW} ! {MODE} ! videoconvert ! rgb2bayer ! video/x-bayer,format=rggb"
    inspect("run", "--camera", camera, "--frames=1", "-o", out)
    assert finds_flaw(frames(out)[0])

    grey = pixels(cloth / "fresh.png")
    mosaic = np.tile([[0.8, 1], [1, 0.6]], (grey.shape[0] // 2, grey.shape[1] // 2))
    Image.fromarray((grey * mosaic).astype(np.uint8)).save(tmp_path / "raw.png")
    said = inspect("run", tmp_path / "raw.png", cloth / "fresh.png", "-o", out / "stills").stderr
    assert "Bayer" in said
    assert ["bayer" in line.get("notices", []) for line in frames(out / "stills")] == [True, False]
