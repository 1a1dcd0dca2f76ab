"""Whole rolls, from the camera to the report. measure.py runs longer ones, on more cloth."""

from pathlib import Path

import pytest
from tools import ROOT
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
    check(real_roll(trial, STRIPS, 2048))
