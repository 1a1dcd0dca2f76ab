"""fabric-inspect report: its grade, its JSON and its CSV."""

import csv
import json
from pathlib import Path
from typing import Any

import pytest
from logs import FIXTURE, HOSTILE_NAMES, defect, gap, write_log
from tools import inspect, refusal


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


LOG = Path("log.jsonl")
# 1 + 2 + 3 + 4 in four metres, a small hole's 2, five spots capped at 4, and a run in 3 metres.
DEFECTS = [
    *(defect(0, 1000 * i + 100, width) for i, width in enumerate([75, 150, 230, 231])),
    defect(500, 4500, 20, 20, kind="hole"),
    *(defect(100 * i, 5500) for i in range(5)),
    defect(900, 6700, 3, 1600),
]
POINTS = 10 + 2 + 4 + 12


def report(*arguments: object) -> dict[str, Any]:
    inspect("report", *arguments, "-o", "out", "--overwrite")
    return json.loads(Path("out/roll.json").read_text())


def table(name: str) -> list[dict[str, str]]:
    with open(f"out/{name}.csv", newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_log_of_version_1_gives_the_same_report() -> None:
    roll = report(FIXTURE)
    del roll["release"]
    assert (roll.pop("gauges"), roll.pop("settings"), len(roll.pop("pieces"))) == ([], [], 1)
    assert (roll.pop("cuts"), roll.pop("least_piece_mm")) == ([], 20_000)
    assert roll == json.loads(FIXTURE.with_suffix(".json").read_text())


def test_points_and_rates() -> None:
    roll = report(write_log(LOG, DEFECTS, 100_000))
    assert (roll["length_mm"], roll["points"], roll["grade"]) == (100_000, POINTS, "pass")
    assert roll["points_per_100_m2"] == POINTS
    assert roll["points_per_100_yd2"] == pytest.approx(POINTS * 0.9144**2, abs=0.01)
    assert [row["points"] for row in roll["defects"]] == [1, 2, 3, 4, 2, 1, 1, 1, 1, 1, 12]
    for row, expected in zip(table("defects"), roll["defects"], strict=True):
        assert row["kind"] == expected["kind"]
        for key in "x_mm", "y_mm", "width_mm", "length_mm", "points":
            assert float(row[key]) == expected[key]
    assert report(LOG, "--limit", 23)["grade"] == "fail"
    assert report(LOG, "--yards")["points"] == POINTS - 4  # the defect runs in 2 yards


@pytest.mark.parametrize(
    ("missed", "grade"),
    [
        (gap(20_000, 22_000), "pass"),  # even with 8 more points
        (gap(20_000, 30_000), "incomplete"),
        (gap(20_000, 20_000, exact=False), "incomplete"),
        (gap(20_000, 90_000), "fail"),
    ],
)
def test_cloth_not_inspected_is_not_clean(missed: dict[str, Any], grade: str) -> None:
    roll = report(write_log(LOG, [*DEFECTS, missed], 100_000))
    assert roll["grade"] == grade
    assert roll["inspected_area_m2"] == 100 - (missed["to"] - missed["from"]) / 1000
    (row,) = table("uninspected")
    assert (float(row["to_mm"]), json.loads(row["length_known"])) == (missed["to"], missed["exact"])


def test_without_a_scale_there_are_pixels_and_no_grade() -> None:
    roll = report(write_log(LOG, DEFECTS, mm_across=None, mm_along=None))
    assert (roll["grade"], roll["points"], roll["length_mm"]) == (None, None, None)
    assert roll["length_px"] == 10_000
    assert table("defects")[0]["width_px"] == "75.0"
    assert report(LOG, "--mm-per-pixel", 1)["points"] == POINTS


def test_cameras_are_placed_by_options() -> None:
    logs = [write_log(Path(f"{x}.jsonl"), [defect(x, 500), defect(400, 900)]) for x in (950, 50)]
    assert "offset" in refusal("report", *logs, "-o", "out")
    roll = report(*logs, "--camera-offset", 0, "--camera-offset", 900)
    assert [row["x_mm"] for row in roll["defects"]] == [952.5, 402.5, 1302.5]
    assert roll["width_mm"] == 1900


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_a_name_stays_text(name: str) -> None:
    assert report(write_log(LOG, DEFECTS, name=name))["roll"] == name
    assert table("defects")[0]["roll"] == ("'" + name if name[0] in "=@" else name)


def test_an_earlier_report_is_kept() -> None:
    before = report(write_log(LOG, DEFECTS))
    assert "--overwrite" in refusal("report", write_log(LOG, []), "-o", "out")
    assert json.loads(Path("out/roll.json").read_text()) == before


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        (["none.jsonl"], "none.jsonl", 1),
        (["."], "cannot read", 1),
        ([LOG, "--roll", "R2"], 'no roll "R2"', 1),
        ([LOG, "--mm-per-pixel", "0,2"], "0,2", 2),
        ([LOG, "--limit", "-1"], "--limit", 2),
        ([LOG, "--camera-lead", "1", "--camera-lead", "2"], "once", 2),
        ([], "logs", 2),
    ],
)
def test_mistakes_are_named(arguments: list[object], cause: str, status: int) -> None:
    write_log(LOG, [])
    assert cause in refusal("report", *arguments, "-o", "out", status=status)
    assert not Path("out").exists()


def test_a_huge_line_is_refused_without_reading_it() -> None:
    with LOG.open("wb") as log:
        log.truncate(1 << 36)
    assert "1 MiB" in refusal("report", LOG, "-o", "out", timeout=60)
