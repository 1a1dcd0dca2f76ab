"""Rolls that must not pass, and good ones that must, under a line-scan and an area camera."""

import json
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image, ImageFilter
from tools import CLOTH, inspect, launch, read_log

WIDTH, HEIGHT, MARGIN, TABLE, ROWS = 448, 192, 48, 14, 4032
WEB, MIDDLE = slice(MARGIN, WIDTH - MARGIN), slice(1500, 3000)
STEPS = {"--line-scan": HEIGHT, "--sequence": 64}


def weave(folder, cloth, rows):
    mode = f"video/x-raw,format=GRAY8,width={WIDTH},height={rows}"
    launch(f"{cloth} flaw-spacing=0 num-buffers=1 ! {mode} ! filesink location={folder}/raw")
    woven = np.fromfile(folder / "raw", np.uint8).reshape(rows, WIDTH).astype(float)
    return woven * 125 / woven.mean()


def on_table(cloth, level=TABLE):
    view = np.full_like(cloth, level)
    view[:, WEB] = cloth[:, WEB]
    return view


def cut(view, step):
    noise = np.random.default_rng(step)
    tops = range(0, len(view) - HEIGHT + 1, step)
    return [view[top : top + HEIGHT] + noise.normal(0, 1.5, (HEIGHT, WIDTH)) for top in tops]


def save(frames, folder, depth=np.uint8):
    folder.mkdir()
    for index, frame in enumerate(frames):
        pixels = frame.clip(0, np.iinfo(depth).max).round().astype(depth)
        Image.fromarray(pixels).save(folder / f"{index:03}.png", compress_level=1)
    return folder


class Mill:
    def __init__(self, folder):
        cloth = weave(folder, CLOTH, 2 * ROWS)
        self.cloth, self.clean = cloth[:ROWS], cloth[ROWS:]
        self.other = weave(folder, "fabrictestsrc seed=5 weave=knit yarn-size=14", ROWS)
        self.recipe = self.learn(on_table(self.clean), folder)

    @staticmethod
    def learn(view, folder):
        inspect("learn", save(cut(view, HEIGHT), folder / "clean"), "-o", folder / "recipe")
        return folder / "recipe"


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    return Mill(tmp_path_factory.mktemp("mill"))


@pytest.fixture(params=STEPS)
def camera(request):
    return request.param


def grade(source, folder, camera, *options):
    options = (camera, "--mm-per-pixel", 1, "--no-annotation", *options)
    result = inspect("run", source, "-o", folder / "out", *options)
    return json.loads((folder / "out/roll.json").read_text()) | {"said": result.stderr}


def grade_view(view, folder, camera, *options):
    return grade(save(cut(view, STEPS[camera]), folder / "in"), folder, camera, *options)


def causes(roll):
    return {gap["reason"] for gap in roll["uninspected"]} | {row["kind"] for row in roll["defects"]}


def blurred(rows):
    picture = Image.fromarray(rows.clip(0, 255).astype(np.uint8))
    return np.array(picture.filter(ImageFilter.GaussianBlur(6)))


# Each gives the rows and columns that it spoils, what it makes of them, and the cause to be named.
RUINS = {
    "torn": (MIDDLE, slice(0, MARGIN + 60), lambda rows, other: TABLE, "narrow"),
    "lamp-out": (MIDDLE, slice(330, None), lambda rows, other: 0.03 * rows, "dark"),
    "glare": (MIDDLE, slice(160, 280), lambda rows, other: 300, "glare"),
    "defocus": (MIDDLE, WEB, lambda rows, other: blurred(rows), "blur"),
    "fog": (MIDDLE, slice(None), lambda rows, other: 170 + 0.1 * rows, "fog"),
    "other-article": (MIDDLE, WEB, lambda rows, other: other, "article"),
    "dye-lot": (MIDDLE, WEB, lambda rows, other: 0.7 * rows, "shade-or-lamp"),
    "listing": (
        MIDDLE,
        WEB,
        lambda rows, other: rows * np.linspace(1.1, 0.85, rows.shape[1]),
        "side-shade",
    ),
    "no-weft": (
        MIDDLE,
        WEB,
        lambda rows, other: 125 + 35 * np.sin(1.1 * np.arange(rows.shape[1])),
        None,
    ),
}


@pytest.mark.parametrize("learnt", [True, False])
@pytest.mark.parametrize("ruin", RUINS)
def test_a_ruined_roll_does_not_pass(mill, tmp_path, camera, ruin, learnt):
    rows, columns, spoil, cause = RUINS[ruin]
    view = on_table(mill.cloth)
    view[rows, columns] = spoil(view[rows, columns], mill.other[rows, columns])
    roll = grade_view(view, tmp_path, camera, *(["--recipe", mill.recipe] if learnt else []))

    assert roll["grade"] in ("fail", "incomplete")
    assert cause is None or cause in causes(roll)
    if ruin == "torn":
        narrowest = min(row["width_mm"] for row in roll["gauges"])
        assert narrowest == pytest.approx(WIDTH - 2 * MARGIN - 60, abs=2)
    assert "alarm: " in roll["said"] and " m, " in roll["said"]


@pytest.mark.parametrize("learnt", [True, False])
def test_good_cloth_passes_under_a_drifting_lamp(mill, tmp_path, camera, learnt):
    view = on_table(mill.cloth) * np.linspace(1.05, 0.85, ROWS)[:, None]
    roll = grade_view(view, tmp_path, camera, *(["--recipe", mill.recipe] if learnt else []))

    assert (roll["grade"], causes(roll)) == ("pass", set())
    assert len(roll["gauges"]) >= 8
    for row in [roll, *roll["gauges"]]:
        assert row["width_mm"] == pytest.approx(WIDTH - 2 * MARGIN, abs=2)


@pytest.mark.parametrize("dyed", [True, False])
def test_a_bright_background_tells_the_dye_from_the_lamp(mill, tmp_path, dyed):
    recipe = mill.learn(on_table(mill.clean, 220), tmp_path)
    view = on_table(mill.cloth, 220)
    view[:, WEB if dyed else slice(None)] *= np.linspace(1, 0.84, ROWS)[:, None]
    roll = grade_view(view, tmp_path, "--line-scan", "--recipe", recipe)

    assert causes(roll) == ({"shade"} if dyed else set())
    assert all(row["lamp_known"] for row in roll["gauges"])


def test_a_change_of_colour_alone_is_off_shade(mill, tmp_path):
    def coloured(view, blue):
        return np.stack([view, 0.8 * view, blue * view], axis=-1)

    frames = cut(on_table(mill.cloth), HEIGHT)
    frames = [coloured(frame, 0.6 if i < 10 else 0.7) for i, frame in enumerate(frames)]
    roll = grade(save(frames, tmp_path / "in"), tmp_path, "--line-scan")
    assert "shade" in causes(roll)
    assert roll["uninspected"][0]["from_mm"] >= 10 * HEIGHT


@pytest.mark.parametrize("learnt", [True, False])
def test_checks_that_go_out_of_focus(tmp_path, learnt):
    """The pattern still shows, and the weave does not."""
    cloth = weave(tmp_path, f"{CLOTH} design=checks", 2 * ROWS) / 2
    options = ["--recipe", Mill.learn(cloth[ROWS:], tmp_path)] if learnt else []
    cloth[MIDDLE] = blurred(cloth[MIDDLE])
    roll = grade_view(cloth[:ROWS], tmp_path, "--line-scan", *options)
    assert roll["grade"] != "pass" and causes(roll) & {"blur", "article"}


def test_a_frozen_camera(mill, tmp_path, camera):
    frames = cut(on_table(mill.cloth), STEPS[camera])
    frames[10:] = [frames[8 + i % 2] for i in range(len(frames) - 10)]
    roll = grade(save(frames, tmp_path / "in"), tmp_path, camera)
    assert (roll["grade"], causes(roll)) == ("incomplete", {"frozen"})
    assert "(frozen)" in roll["said"]


def test_lost_rows_are_a_gap_and_no_defect(mill, tmp_path):
    frames = cut(on_table(mill.cloth), HEIGHT)
    frames[8][100:103] = frames[12][50:90] = 0
    roll = grade(save(frames, tmp_path / "in"), tmp_path, "--line-scan")
    assert causes(roll) == {"lost-rows"}
    assert 43 <= roll["uninspected_mm"] <= 80


@pytest.mark.parametrize("period", [90, 170])
def test_flicker_is_no_defect_and_hides_none(mill, tmp_path, period):
    view, rows = on_table(mill.cloth), np.arange(HEIGHT)[:, None]
    view[2000:2012, 200:212] *= 0.5
    frames = [
        frame * (1 + 0.15 * np.sin(2 * np.pi * rows / period + 2.1 * i))
        for i, frame in enumerate(cut(view, 64))
    ]
    roll = grade(save(frames, tmp_path / "in"), tmp_path, "--sequence")
    assert [row["y_mm"] for row in roll["defects"]] == pytest.approx([2006], abs=6)
    assert roll["uninspected"] == []


@pytest.mark.parametrize("table", [True, False])
@pytest.mark.parametrize("period", [90, 170])
def test_bars_of_shade_do_not_pass_for_flicker(mill, tmp_path, camera, period, table):
    cloth = mill.cloth * (1 + 0.1 * np.sin(2 * np.pi * np.arange(ROWS)[:, None] / period))
    roll = grade_view(on_table(cloth) if table else cloth, tmp_path, camera)
    assert roll["grade"] != "pass"


def test_the_table_shows_a_line_scan_that_it_is_flicker(mill, tmp_path):
    view = on_table(mill.cloth) * (1 + 0.1 * np.sin(np.arange(ROWS)[:, None] / 15))
    roll = grade_view(view, tmp_path, "--line-scan")
    assert (roll["grade"], causes(roll)) == ("pass", set())


@pytest.mark.parametrize("option", [("--sensitivity", 0.3), ("--min-size", 2000)])
def test_no_setting_makes_a_doubtful_frame_clean(mill, tmp_path, option):
    frames = cut(on_table(mill.cloth), HEIGHT)[:3]
    frames[1][50:90] = 0
    grade(save(frames, tmp_path / "in"), tmp_path, "--line-scan", *option)
    lines = [line for line in read_log(tmp_path / "out/frames.jsonl") if "frame" in line]
    assert [bool(line["defects"]) for line in lines] == [False, True, False]


def test_dark_stripes_at_the_edge_of_a_dark_table(tmp_path, camera):
    """The web wanders over the stripes, so each part of them comes to the edge in turn."""
    columns = np.arange(WIDTH)
    cloth = weave(tmp_path, CLOTH, 2 * ROWS) * np.where(columns % 26 < 11, 0.33, 1.1)
    left = MARGIN + np.round(13 * np.sin(np.arange(2 * ROWS)[:, None] / 600))
    view = np.where((columns >= left) & (columns < left + WIDTH - 2 * MARGIN), cloth, TABLE)
    roll = grade_view(view[:ROWS], tmp_path, camera, "--recipe", Mill.learn(view[ROWS:], tmp_path))

    assert (roll["grade"], causes(roll)) == ("pass", set())
    for row in roll["gauges"]:
        assert row["width_mm"] == pytest.approx(WIDTH - 2 * MARGIN, abs=4)


@pytest.mark.parametrize("black", [64, 256])
def test_a_lamp_goes_out_over_a_black_level(mill, tmp_path, black):
    noise = np.random.default_rng(1)
    frames = [
        black + 16 * frame * (i < 10) + noise.normal(0, 6, frame.shape)
        for i, frame in enumerate(cut(mill.cloth, HEIGHT))
    ]
    grade(save(frames, tmp_path / "in", np.uint16), tmp_path, "--line-scan")
    lines = [line for line in read_log(tmp_path / "out/frames.jsonl") if "frame" in line]
    assert [line["inspected"] for line in lines] == [i < 10 for i in range(len(frames))]


@pytest.mark.parametrize("black", [4096, 40000])
def test_a_high_black_level_hides_no_spot(mill, tmp_path, black):
    view = mill.cloth.copy()
    view[2000:2016, 200:216] *= 0.5
    frames = [black + frame for frame in cut(view, HEIGHT)]
    roll = grade(save(frames, tmp_path / "in", np.uint16), tmp_path, "--line-scan")
    assert [row["y_mm"] for row in roll["defects"]] == pytest.approx([2008], abs=6)


@pytest.mark.parametrize("free", [True, False])
def test_a_seam_divides_the_roll(mill, tmp_path, free):
    view = on_table(mill.cloth)
    view[2000:2020, WEB] *= 0.45
    roll = grade_view(view, tmp_path, "--line-scan", "--set", f"free-seams={free}")
    assert (causes(roll), roll["points"]) == ({"seam"}, 0 if free else 4)
    assert [piece["to_mm"] for piece in roll["pieces"]] == pytest.approx([2010, ROWS], abs=6)


def test_a_dark_hole_is_a_hole(mill, tmp_path):
    view = on_table(mill.cloth)
    view[2000:2014, 200:214] = TABLE
    view[3000:3014, 200:214] *= 0.5
    roll = grade_view(view, tmp_path, "--line-scan")
    assert [row["kind"] for row in roll["defects"]] == ["hole", "spot"]


@pytest.mark.parametrize("how", ["whole", "half-copied", "stopped", "skipped"])
def test_an_unfinished_input_is_an_unfinished_roll(mill, tmp_path, how):
    source, video = save(cut(on_table(mill.cloth), HEIGHT), tmp_path / "in"), tmp_path / "roll.mkv"
    launch(
        f"multifilesrc location={source}/%03d.png caps=image/png,framerate=10/1 ! pngdec"
        f" ! videoconvert ! jpegenc quality=95 ! matroskamux ! filesink location={video}"
    )
    if how == "half-copied":
        video.write_bytes(video.read_bytes()[: video.stat().st_size * 3 // 4])
    (source / "007.png").unlink()
    # The cloth has a nep that scores about 1 once it is compressed.
    options = ["--recipe", mill.recipe, "--sensitivity", 0.75]
    options += ["--frames", 15] if how == "stopped" else []
    roll = grade(source if how == "skipped" else video, tmp_path, "--line-scan", *options)

    assert roll["grade"] == ("pass" if how == "whole" else "incomplete")
    assert roll["finished"] == (how in ("whole", "skipped"))


def test_a_grade_names_its_recipe_and_settings(mill, tmp_path):
    options = ["--recipe", mill.recipe, "--sensitivity", 0.8, "--limit", 28]
    roll = grade_view(on_table(mill.cloth), tmp_path, "--line-scan", *options)
    assert roll["limit_per_100_yd2"] == 28
    assert [change["settings"] for change in roll["settings"]] == [
        {
            "recipe": mill.recipe.name,
            "recipe-sha256": sha256(mill.recipe.read_bytes()).hexdigest(),
            "sensitivity": 0.8,
            "line-scan": True,
            "mm-per-pixel": 1,
        }
    ]
