"""`train` and `eval`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tools import FLAW, HEIGHT, WIDTH, frames, inspect, pixels, refusal

BRIEFLY = ["--steps=2", "--pretraining-steps=1", "--batch-size=4"]


@pytest.fixture
def labelled(cloth: Path, tmp_path: Path) -> Path:
    """The flawed image twice, with a tight and a generous label, and a clean one."""
    folder = tmp_path / "labelled"
    for name in ("test/good", "test/hole", "ground_truth/hole"):
        (folder / name).mkdir(parents=True)
    shutil.copy(cloth / "fresh.png", folder / "test/good")
    for margin in (0, 10):
        label = np.zeros((HEIGHT, WIDTH), np.uint8)
        rows = slice(FLAW["y"] - margin, FLAW["y"] + FLAW["height"] + margin)
        label[rows, FLAW["x"] : FLAW["x"] + FLAW["width"]] = 1
        Image.fromarray(label).save(folder / f"ground_truth/hole/{margin}_mask.png")
        shutil.copy(cloth / "flawed.png", folder / f"test/hole/{margin}.png")
    return folder


def test_eval_agrees_with_the_maps(labelled: Path, out: Path) -> None:
    result = json.loads(inspect("eval", labelled, "--json").stdout)
    inspect("run", labelled / "test/hole", labelled / "test/good", "-o", out, "--maps")

    rows = []
    for name in ("0", "10"):
        label = pixels(labelled / f"ground_truth/hole/{name}_mask.png") > 0
        mask = pixels(out / f"masks/{name}.png") > 0
        precision, recall = label[mask].mean(), mask[label].mean()
        f = 1.3 * precision * recall / (0.3 * precision + recall)
        rows.append(
            [precision, recall, f, abs(pixels(out / f"maps/{name}.png") / 65535 - label).mean()]
        )
    for measure, values in zip(
        ["precision", "recall", "f", "mae"], np.transpose(rows), strict=True
    ):
        expected = {"mean": values.mean(), "deviation": values.std(ddof=1)}
        assert result[measure] == pytest.approx(expected, abs=1e-6)
    alarms = int(bool(frames(out)[-1]["defects"]))
    counts = [result[name] for name in ("defective_reported", "clean", "clean_reported")]
    assert counts == [2, 1, alarms]


def test_eval_refuses_wrong_masks(labelled: Path) -> None:
    mask = labelled / "ground_truth/hole/0_mask.png"
    Image.new("L", (64, 64)).save(mask)
    assert "64x64" in refusal("eval", labelled)
    mask.unlink()
    assert "no mask" in refusal("eval", labelled)


def test_the_seed_alone_decides_the_model(out: Path) -> None:
    for name, seed, threads in (("a", 1, 1), ("b", 1, 2), ("c", 2, 2)):
        inspect("train", *BRIEFLY, "--seed", seed, "--threads", threads, "-o", out / name)

    assert (out / "a").read_bytes() == (out / "b").read_bytes() != (out / "c").read_bytes()


def test_a_recipe_carries_its_fine_tuned_model(
    cloth: Path, labelled: Path, recipe: Path, out: Path
) -> None:
    inspect("train", cloth / "clean", labelled, "--steps=2", "--batch-size=4", "-o", out / "model")
    inspect("learn", cloth / "clean", "--model", out / "model", "-o", out / "recipe")
    assert "another model" in refusal(
        "eval", labelled, "--recipe", recipe, "--model", out / "model"
    )

    (out / "model").unlink()
    assert "2 of 2 defective" in inspect("eval", labelled, "--recipe", out / "recipe").stdout
