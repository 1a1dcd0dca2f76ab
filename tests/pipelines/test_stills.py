"""`learn` and `run` on images."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from tools import FLAW, HEIGHT, WIDTH, finds_flaw, frames, inspect, pixels, refusal, run


@pytest.mark.parametrize("learnt", [True, False])
def test_tells_flawed_from_clean(cloth: Path, recipe: Path, out: Path, learnt: bool) -> None:
    options = ["--recipe", recipe] if learnt else []
    inspect("run", cloth / "fresh.png", cloth / "flawed.png", "-o", out, *options)

    fresh, flawed = frames(out)
    assert (fresh["frame"], fresh["file"]) == (0, str(cloth / "fresh.png"))
    assert fresh["inspected"] and flawed["score"] > 5 * fresh["score"] and finds_flaw(flawed)
    # With no recipe, the lamp's hot spot in a corner gives a faint false report.
    if learnt:
        assert fresh["score"] < 1 and fresh["defects"] == []


def test_pictures_agree_with_the_log(cloth: Path, recipe: Path, out: Path) -> None:
    inspect("run", cloth / "flawed.png", "-o", out, "--recipe", recipe, "--maps")

    (line,) = frames(out)
    scores, mask = pixels(out / "maps/flawed.png"), pixels(out / "masks/flawed.png")
    assert scores.shape == mask.shape == (HEIGHT, WIDTH)
    assert set(np.unique(mask)) == {0, 255}
    assert np.count_nonzero(mask) == sum(defect["area"] for defect in line["defects"])
    assert scores.max() / 65535 == pytest.approx(line["score"] / (1 + line["score"]), abs=0.05)

    annotated = pixels(out / "annotated/flawed.jpg").astype(int)
    coloured = np.ptp(annotated, axis=2) > 80
    assert coloured[FLAW["y"] - 20 : FLAW["y"] + 40, FLAW["x"] - 20 : FLAW["x"] + 44].any()
    assert not coloured[200:].any()


def test_a_result_depends_on_neither_neighbours_nor_threads(cloth: Path, out: Path) -> None:
    inspect("run", cloth / "flawed.png", "-o", out / "alone")
    inspect("run", cloth / "clean", cloth / "flawed.png", "-o", out / "last", "--threads=1")

    alone, last = frames(out / "alone")[0], frames(out / "last")[-1]
    assert (alone["score"], alone["defects"]) == (last["score"], last["defects"])


@pytest.mark.parametrize("option", ["--min-size=200", "--region=0,160,0,0"])
def test_options_can_leave_the_flaw_out(cloth: Path, out: Path, option: str) -> None:
    inspect("run", cloth / "flawed.png", "-o", out, option)

    (line,) = frames(out)
    assert line["inspected"] and line["defects"] == []


def test_sensitivity_multiplies_the_score(cloth: Path, out: Path) -> None:
    for factor in ("1", "3"):
        inspect("run", cloth / "fresh.png", "-o", out / factor, "--sensitivity", factor)

    plain = frames(out / "1")[0]["score"]
    assert frames(out / "3")[0]["score"] == pytest.approx(3 * plain, rel=1e-4)


def test_earlier_results_stay_unless_asked(cloth: Path, recipe: Path, out: Path) -> None:
    inspect("run", cloth / "flawed.png", "-o", out)
    assert "--overwrite" in refusal("run", cloth / "fresh.png", "-o", out)
    assert "--overwrite" in refusal("learn", cloth / "clean", "-o", recipe)
    assert finds_flaw(frames(out)[0])

    inspect("run", cloth / "fresh.png", "-o", out, "--overwrite")
    assert [line["file"] for line in frames(out)] == [str(cloth / "fresh.png")]


def test_an_input_is_never_replaced(cloth: Path, out: Path) -> None:
    shutil.copytree(cloth / "clean", out / "maps")

    assert "also an input" in refusal("run", out / "maps", "-o", out, "--maps", "--overwrite")
    for command in ("learn", "train"):
        refusal(command, out / "maps", "-o", out / "maps/0.png", "--overwrite", status=2)
    assert (out / "maps/0.png").read_bytes() == (cloth / "clean/0.png").read_bytes()


@pytest.mark.parametrize("option", ["--recipe", "--model"])
def test_missing_or_damaged_recipe_or_model(
    cloth: Path, recipe: Path, tmp_path: Path, option: str
) -> None:
    (tmp_path / "cut").write_bytes(recipe.read_bytes()[:-100])

    for name in ("cut", "absent"):
        assert name in refusal(
            "run", cloth / "fresh.png", "-o", tmp_path / "out", option, tmp_path / name
        )
    assert not (tmp_path / "out").exists()


def test_too_few_frames_give_no_recipe(cloth: Path, out: Path) -> None:
    assert "4" in refusal("learn", cloth / "fresh.png", "-o", out)
    assert not out.exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("dance", "dance"),
        ("run a.png", "-o DIR"),
        ("run a.png -o out --colour", "--colour"),
        ("run a.png -o out --sensitivity=nan", "--sensitivity"),
        ("run a.png -o out --block-size=5", "--block-size"),
        ("run a.png -o out --region=1,2,3", "--region"),
        ("run a.png -o out --mm-per-pixel=-1", "--mm-per-pixel"),
        ("train -o out --dropout=1", "--dropout"),
    ],
)
def test_misuse(arguments: str, named: str, tmp_path: Path) -> None:
    assert named in refusal(*arguments.split(), status=2, cwd=tmp_path)


def test_decimal_comma_locale(cloth: Path, tmp_path: Path) -> None:
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert run("locale", "decimal_point", env=german).stdout == ",\n"

    for name, environment in (("de", german), ("c", None)):
        inspect("run", cloth / "flawed.png", "-o", tmp_path / name, "-s", "1.5", env=environment)
    assert frames(tmp_path / "de") == frames(tmp_path / "c")
