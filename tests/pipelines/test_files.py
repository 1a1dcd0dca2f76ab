"""Images as people really save them."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms
from tools import finds_flaw, frames, inspect, pixels, refusal


def test_every_format_gives_the_same_result(cloth: Path, tmp_path: Path, out: Path) -> None:
    folder = tmp_path / "in"
    folder.mkdir()
    grey = Image.open(cloth / "flawed.png")
    palette = Image.fromarray(255 - np.array(grey), "P")
    palette.putpalette([255 - index for index in range(256) for _ in "rgb"])

    palette.save(folder / "palette.png")
    for mode in ("L", "LA", "RGB", "RGBA"):
        grey.convert(mode).save(folder / f"{mode}.png")
    for name in ("a.TIF", "b.BMP", "c.pgm"):
        grey.save(folder / name)
    grey.convert("RGB").save(folder / "colour.bmp")
    grey.save(folder / "packed.tiff", compression="tiff_lzw")
    grey.save(folder / "lossy.JPEG", quality=100)
    # In the 10-bit file, the high byte alone would be all but black.
    for bits, name in ((16, "16.png"), (10, "10.png"), (12, "12.tif")):
        cv2.imwrite(str(folder / name), np.array(grey).astype(np.uint16) << (bits - 8))
    cv2.imwrite(str(folder / "48.png"), np.array(grey.convert("RGB")).astype(np.uint16) << 8)
    inspect("run", cloth / "flawed.png", folder, "-o", out)

    plain, *others = frames(out)
    assert len(others) == len(list(folder.iterdir()))
    for line in others:
        assert finds_flaw(line), line["file"]
        slack = 0.05 if "lossy" in line["file"] else 0.01
        assert line["score"] == pytest.approx(plain["score"], rel=slack), line["file"]


def test_odd_names_and_twin_stems(cloth: Path, tmp_path: Path) -> None:
    folder, out = tmp_path / "in 100% !", tmp_path / 'out "%d"'
    folder.mkdir()
    names = ["a b.png", 'it\'s "x".png', "100%s !.png", "café[Q=1].png", "twin.PNG", "twin.png"]
    for name in names:
        shutil.copy(cloth / "flawed.png", folder / name)
    inspect("run", folder, "-o", out, "--maps")

    assert {Path(line["file"]).name for line in frames(out) if finds_flaw(line)} == set(names)
    assert len(list((out / "masks").iterdir())) == len(names)
    assert (out / "maps/twin~2.png").exists()


def test_bad_images_are_logged_and_the_rest_done(cloth: Path, tmp_path: Path, out: Path) -> None:
    folder = tmp_path / "in"
    folder.mkdir()
    whole = (cloth / "flawed.png").read_bytes()
    (folder / "1.png").write_bytes(whole[: len(whole) // 2])
    (folder / "2.jpg").write_bytes(b"")
    Image.new("L", (128, 128)).save(folder / "3.png")
    Image.fromarray(pixels(cloth / "fresh.png")[:8, :8]).save(folder / "9.png")
    Image.fromarray(pixels(cloth / "flawed.png")[:201, :263]).save(folder / "10.png")
    (folder / "Thumbs.db").write_text("not an image")
    errors = inspect("run", folder, "-o", out, "--maps", status=1).stderr.splitlines()

    *bad, good = frames(out)
    assert [line["reason"] for line in bad] == ["unreadable", "unreadable", "too-dark", "too-small"]
    assert not any(line["inspected"] for line in bad)
    assert finds_flaw(good)
    for name, error in zip(["Thumbs.db", "1.png", "2.jpg", "3.png", "9.png"], errors, strict=True):
        assert name in error


def test_nothing_to_inspect(tmp_path: Path, out: Path) -> None:
    assert "no images" in refusal("run", tmp_path, "-o", out)
    assert "absent.png" in refusal("run", tmp_path / "absent.png", "-o", out)


def test_colour_spaces_and_jfif(cloth: Path, tmp_path: Path, out: Path) -> None:
    folder = tmp_path / "in"
    folder.mkdir()
    rgb = Image.fromarray((pixels(cloth / "flawed.png")[..., None] * [1, 0.8, 0.6]).astype("u1"))
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    rgb.save(folder / "a.png")
    rgb.save(folder / "b.jfif", "JPEG", quality=98)
    rgb.convert("YCbCr").save(folder / "c.tif")
    ImageCms.profileToProfile(rgb, *profiles, outputMode="LAB").save(folder / "d.tif")
    inspect("run", folder, "-o", out)

    assert [finds_flaw(line) for line in frames(out)] == [True] * 4
    for stem in "bcd":
        shown = pixels(out / f"annotated/{stem}.jpg")[160:].mean((0, 1))
        assert shown == pytest.approx(np.array(rgb)[160:].mean((0, 1)), abs=4), stem


@pytest.mark.parametrize("ink", [0, 255])
def test_a_mask_in_alpha_alone(cloth: Path, tmp_path: Path, ink: int) -> None:
    for folder in ("images", "masks"):
        (tmp_path / folder).mkdir()
    shutil.copy(cloth / "flawed.png", tmp_path / "images")
    layer = np.zeros((*pixels(cloth / "flawed.png").shape, 4), np.uint8)
    layer[..., :3] = ink
    layer[100:120, 140:164, 3] = 255
    Image.fromarray(layer).save(tmp_path / "masks/flawed.png")

    assert json.loads(inspect("eval", tmp_path, "--json").stdout)["f"]["mean"] > 0.6
