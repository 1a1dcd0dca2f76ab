"""Whole rolls, from the camera to the report. measure.py runs longer ones, on more cloth."""

import json
from pathlib import Path

import pytest
from tools import CLOTH, ROOT, inspect, launch
from trials import CAMERAS, Trial, procedural_roll, real_roll
from truth import Outcome

STRIPS = ROOT.parent / "shared/data/aitex-03"


@pytest.fixture(params=CAMERAS)
def trial(request: pytest.FixtureRequest, tmp_path: Path) -> Trial:
    """The flaws are plain, so a wide margin keeps the detector's false alarms out of this."""
    return Trial(CAMERAS[request.param], 25, tmp_path, properties="sensitivity=0.3")


def check(outcome: Outcome) -> None:
    assert len(outcome.flaws) >= 10
    assert (outcome.not_once, outcome.extra) == ([], [])
    assert outcome.worst_place < 0.01
    assert abs(outcome.length_error) < 0.01
    assert outcome.roll["points"] == outcome.true_points
    for gap, (start, end) in zip(outcome.roll["uninspected"], outcome.unseen, strict=True):
        truth = [start * outcome.along, end * outcome.along]
        assert [gap["from_mm"], gap["to_mm"]] == pytest.approx(truth, rel=0.01)


def test_procedural_cloth(trial: Trial) -> None:
    check(procedural_roll(trial, "twill", 2))


@pytest.mark.skipif(not STRIPS.exists(), reason="there is no real cloth in ../shared/data")
def test_real_cloth(trial: Trial) -> None:
    trial.properties = "sensitivity=0.15"  # the folds in the stack show as faint lines
    check(real_roll(trial, STRIPS, 2048))


def test_two_cameras_on_one_web(tmp_path: Path) -> None:
    """Each sees 256 of its 448 pixels. The hole is in the overlap, and the bar crosses both."""
    flaws = "spot:60,300,20,20;hole:210,900,24,24;weft:40,1500,380,8;spot:380,2100,20,20"
    line = f"{CLOTH} flaw-spacing=0 speed=48 length=2600 flaws={flaws}"
    line += " ! video/x-raw,width=448,height=192 ! tee name=web"
    for side, offset in ("right", 0), ("left", 96):
        line += f" web. ! queue ! videocrop {side}=192 ! fabricinspect sensitivity=0.3"
        line += f" mm-per-pixel=0.5 camera-offset={offset} log={tmp_path}/{side} ! fakesink"
    launch(line)
    inspect("report", tmp_path / "left", tmp_path / "right", "-o", tmp_path)

    roll = json.loads((tmp_path / "roll.json").read_text())
    assert (roll["width_mm"], roll["uninspected"]) == (224, [])
    places = [row[key] for row in roll["defects"] for key in ("x_mm", "y_mm")]
    assert places == pytest.approx([35, 155, 111, 456, 115, 752, 195, 1055], abs=4)
    assert roll["defects"][2]["width_mm"] == pytest.approx(190, abs=8)
