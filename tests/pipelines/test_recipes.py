"""Describing and extending a recipe through the program."""

import json
from pathlib import Path

from tools import inspect


def facts(recipe: Path) -> dict:
    return json.loads(inspect("recipe", recipe, "--json").stdout)


def test_a_recipe_is_described(recipe: Path) -> None:
    known = facts(recipe)
    assert known["frames"] >= 4 and not known["patterned"]
    assert f"{known['frames']} frames" in inspect("recipe", recipe).stdout


def test_extending_adds_cloth_and_keeps_the_original(tmp_path: Path) -> None:
    first, second = tmp_path / "first", tmp_path / "second"
    camera = ["--camera", "fabrictestsrc seed=3 flaw-spacing=0 speed=480"]
    inspect("learn", *camera, "--frames", "5", "-o", first)
    before = first.read_bytes()

    inspect("learn", *camera, "--frames", "8", "--extend", first, "-o", second)
    assert first.read_bytes() == before
    assert (facts(first)["frames"], facts(second)["frames"]) == (5, 13)
