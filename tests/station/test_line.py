"""Rolls, reviews and articles through the API; and the line's PLC and broker."""

import csv
import json
import resource
import sqlite3
import time
from pathlib import Path

import pytest
from broker import broker, messages
from logs import HOSTILE_NAMES
from rig import CLEAN, camera, station
from tools import CLOTH, MODE, frames, free_port, inspect, read_log, refusal, wait_until

SCALE = "--mm-per-pixel=1"
HOLE = "flaws=hole:140,900,40,40"  # worth 4 points, and so a stop


def test_a_severe_defect_stops_the_line_until_it_is_acknowledged(tmp_path: Path) -> None:
    with station(tmp_path, camera(HOLE), SCALE) as line:
        status = line.until(lambda status: status["stops"] and status["points"] == 4)
        assert status["inspecting"] and not line.may_run()
        assert "severe defect (hole)" in status["stops"][0]["text"]

        line.modbus(0, 0, 1)
        wait_until(line.may_run)
        line.until(lambda status: status["length_mm"] > 1500)
        beat, _, position, points, _, to_defect, roll, width = line.modbus(3, 0, count=8)
        assert (points, roll, width) == (4, 1, 320)
        assert position - to_defect == pytest.approx(920, abs=10)
        wait_until(lambda: line.modbus(3, 0) != [beat])

        line.modbus(0, 1, 1)
        line.until(lambda status: status["id"] == 2)
        assert [roll["grade"] for roll in line.get("rolls")][1] == "fail"


def test_may_run_falls_with_the_camera_and_the_roll_has_its_gap(tmp_path: Path) -> None:
    pulled = tmp_path / "pulled"
    pulled.touch()
    with station(tmp_path, f"--camera=vmbsrc pulled={pulled}", SCALE) as line:
        assert not line.may_run()
        pulled.unlink()
        wait_until(line.may_run)
        pulled.touch()
        status = line.until(lambda status: not status["inspecting"])
        assert not line.may_run() and status["cameras"][0]["trouble"]
        pulled.unlink()
        line.until(lambda status: status["inspecting"] and not status["length_known"])


def test_the_plcs_encoder_places_the_cloth(tmp_path: Path) -> None:
    with station(tmp_path, camera(), SCALE, "--mm-per-count=0.5") as line:
        line.until(lambda status: status["inspecting"])
        log = tmp_path / "rolls/000001/frames.jsonl"
        for words, millimetres in (((0xFFFF, 0xFFF0), 0), ((0, 1000), 508)):
            line.modbus(4, 0, *words)
            wait_until(lambda: millimetres in [entry.get("encoder") for entry in read_log(log)])  # noqa: B023
            time.sleep(0.6)


def test_review_changes_the_grade_and_never_the_log(tmp_path: Path) -> None:
    port = free_port()
    mqtt = f"--mqtt=mqtt://127.0.0.1:{port}"
    with broker(tmp_path, port) as heard, station(tmp_path, camera(HOLE), SCALE, mqtt) as line:
        line.until(lambda status: status["points"] == 4 and status["length_mm"] > 1500)
        assert line.post("rolls", name="B", lot="7")["id"] == 2
        assert line.get("status")["roll"] == "B"
        log = (tmp_path / "rolls/000001/frames.jsonl").read_bytes()
        wait_until(lambda: [r["grade"] for r in messages(heard, "fabricinspect/roll")] == ["fail"])

        assert line.post("rolls/1/defects/1", rejected=True)["grade"] == "pass"
        assert line.get("rolls")[1]["grade"] == "pass"
        assert line.post("rolls/1/defects/1", rejected=False)["points"] == 4
        assert line.post("rolls/1/defects/1", kind="spot")["points"] == 1
        assert line.post("rolls/1/defects/1", points=2)["points"] == 2
        for wrong in ({}, {"points": 5}, {"points": 1.5}, {"kind": "x"}, {"rejected": 1}):
            line.post("rolls/1/defects/1", 400, **wrong)
        line.post("rolls/1/defects/9", 404, rejected=True)
        line.get("rolls/9", 404)

    roll = json.loads((tmp_path / "rolls/000001/roll.json").read_text())
    assert roll["review"] == {"changed": 1, "found_grade": "fail", "found_points": 4}
    assert [(d["kind"], d["found_kind"], d["points"]) for d in roll["defects"]] == [
        ("spot", "hole", 2)
    ]
    assert (tmp_path / "rolls/000001/frames.jsonl").read_bytes() == log


def test_no_frame_is_lost_between_rolls(tmp_path: Path) -> None:
    with station(tmp_path, camera(), SCALE) as line:
        for name in "BCD":
            line.until(lambda status: status["length_mm"] > 300)
            line.post("rolls", name=name)

    logs = [read_log(log) for log in sorted(tmp_path.glob("rolls/*/frames.jsonl"))]
    times = [entry["stream_time"] for log in logs for entry in log if "frame" in entry]
    assert (
        len(times) + sum(log[-1]["frames_not_inspected"] for log in logs)
        == round(times[-1] * 25) + 1
    )


def test_after_kill_9_everything_is_there(tmp_path: Path) -> None:
    with station(tmp_path, camera(HOLE), SCALE) as line:
        line.until(lambda status: status["points"] == 4 and status["length_mm"] > 1500)
        line.post("rolls", name="B")
        line.post("rolls/1/defects/1", rejected=True)
        before = line.until(lambda status: status["length_mm"] > 500)["length_mm"]
        assert "still running" in refusal("station", tmp_path, camera(), "--listen=127.0.0.1:0")
        line.process.kill()
        line.process.wait()

    with station(tmp_path, camera()) as line:
        assert line.get("status")["grade"] == "incomplete"
        status = line.until(lambda status: status["inspecting"] and status["length_mm"] > before)
        assert not status["length_known"]
        assert (status["roll"], status["grade"], status["may_run"]) == ("B", "incomplete", False)
        assert line.get("rolls/2")["uninspected"][0]["reason"] == "cut-short"
        assert line.get("rolls/1")["defects"][0]["rejected"]
        assert [row["defects"] for row in line.get("rolls") if row["id"] == 1] == [0]
        assert json.loads((tmp_path / "rolls/000001/roll.json").read_text())["grade"] == "pass"


def test_a_full_disk_stops_the_line_and_loses_nothing(tmp_path: Path) -> None:
    with station(tmp_path, camera(), SCALE) as line:
        line.until(lambda status: status["length_mm"] > 500)
        resource.prlimit(line.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        line.until(lambda status: not status["inspecting"])
        assert not line.may_run()
        line.post("rolls", 500, name="B")
        resource.prlimit(line.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        line.until(lambda status: status["inspecting"] and status["grade"] == "incomplete")
        assert [roll["id"] for roll in line.get("rolls")] == [1]


def test_articles_are_learnt_set_and_recognised(tmp_path: Path) -> None:
    other = camera("seed=8 weave=knit yarn-size=12")
    with station(tmp_path, camera("speed=64"), SCALE) as line:
        twill = line.learn("Twill")
        assert 0 < twill["facts"][0]["faintest_spot"] < 1
        line.post("articles", 409, name="Twill")
        line.post("rolls", 400, article="Silk")
        line.post(f"articles/{twill['id']}", 400, limit=-1)
        line.post(f"articles/{twill['id']}", limit=7, shade_tolerance=5, stops={"severe": False})
        assert line.learn("Twill", how="more")["recipes"] == 2
        assert line.post(f"articles/{twill['id']}/undo")["recipes"] == 1
        line.post(f"articles/{twill['id']}/undo", 409)

    with station(tmp_path, other) as line:
        line.learn("Knit")
        line.post("rolls", article="Knit")

    with station(tmp_path, camera("flaws=hole:140,2500,40,40")) as line:
        assert line.until(lambda status: status["matches"])["matches"] == "Twill"
        roll = line.post("rolls", article="Twill")
        line.post("acknowledge")
        status = line.until(lambda status: status["points"] == 4)
        assert (status["limit_per_100_yd2"], status["stops"], status["matches"]) == (7, [], None)
        settings = line.get(f"rolls/{roll['id']}")["settings"][0]["settings"]
        assert settings["shade-tolerance"] == 5 and "recipe-sha256" in settings


def test_normal_cloth_extends_the_recipe_and_is_undone(tmp_path: Path) -> None:
    with station(tmp_path, camera("speed=64"), SCALE) as line:
        article = line.learn("Twill")
        line.post("rolls", article="Twill")
    # At this sensitivity, the cloth's own neps are reported.
    with station(tmp_path, camera("speed=128 flaws=hole:140,900,40,40")) as line:
        line.post(f"articles/{article['id']}", sensitivity=2)
        line.until(lambda status: status["defects"] >= 3 and status["length_mm"] > 1500)
        roll = line.post("rolls")["id"] - 1
        defects = sorted(line.get(f"rolls/{roll}")["defects"], key=lambda defect: defect["score"])
        line.post(f"rolls/{roll}/defects/{defects[-1]['number']}/normal", 409)

        faint = defects[0]["number"]
        wait_until(
            lambda: line.ask("POST", f"/api/rolls/{roll}/defects/{faint}/normal", "{}")[0] == 200
        )
        assert line.learnt("Twill")["recipes"] == 2
        assert line.get(f"rolls/{roll}")["defects"][faint - 1]["rejected"]
        assert line.post(f"articles/{article['id']}/undo")["folder"] == article["folder"]
        assert not line.get(f"rolls/{roll}")["defects"][faint - 1]["rejected"]


def test_cameras_make_one_web(tmp_path: Path) -> None:
    mode = "video/x-raw,width=640,height=256,framerate=5/1"  # which a slow machine keeps up with
    half = f"--camera={CLEAN} flaws=hole:300,900,40,40 ! {mode} ! videocrop"
    assert "--mm-per-pixel" in refusal(
        "station", tmp_path, camera(), camera(), "--listen=127.0.0.1:0", status=2
    )
    with station(tmp_path, f"{half} right=320", f"{half} left=320", SCALE) as line:
        line.until(lambda status: status["length_mm"] > 1600)
        line.post("rolls")
        roll = line.get("rolls/1")

    assert (roll["width_mm"], len(roll["cameras"])) == (640, 2)
    assert [defect["x_mm"] for defect in roll["defects"]] == [pytest.approx(320, abs=8)]
    assert not any("share no encoder or clock" in note for note in roll["notes"])


def test_history_and_names_that_stay_text(tmp_path: Path) -> None:
    names = [name.strip() for name in HOSTILE_NAMES] + ["'; DROP TABLE rolls; --", "../../x", "5%"]
    with station(tmp_path / "s", camera(), SCALE, "--max-recording=1") as line:
        for index, name in enumerate(names):
            line.post("rolls", name=name, loom=str(index % 2), lot=name)
            line.until(lambda status: status["length_mm"] > 500)

        assert [roll["name"] for roll in line.get("rolls")][:-1] == names[::-1]
        assert [roll["name"] for roll in line.get("rolls?name=%25")] == ["5%"]
        assert len(line.get("rolls?loom=1&from=2000-01-01")) == len(names) // 2
        assert line.get("rolls?to=2000-01-01") == []
        line.get("rolls?from=yesterday", 400)
        assert {group["name"] for group in line.get("trends")["loom"]} >= {"0", "1"}
        table = line.ask("GET", "/api/rolls.csv")[1].decode("utf-8-sig")
        assert "'=1+1" in [row["name"] for row in csv.DictReader(table.splitlines())]
        line.post("rolls", 400, name="x" * 201)

    assert [path.name for path in tmp_path.iterdir()] == ["s"]
    assert 0 < sum(video.stat().st_size for video in tmp_path.rglob("*.mkv")) <= 1_100_000


def test_what_cannot_work_is_refused_at_once(tmp_path: Path) -> None:
    here = ["station", tmp_path, "--listen=127.0.0.1:0"]
    assert "nosuchsrc" in inspect(*here, "--camera=nosuchsrc", status=1).stderr
    assert "HOST:PORT" in refusal(*here, camera(), "--modbus=502", status=2)
    sqlite3.connect(tmp_path / "station.db").execute("PRAGMA user_version = 99")
    assert "later release" in refusal(*here, camera())


@pytest.mark.parametrize(
    ("upset", "poor"),
    [
        ("identity", set()),
        (
            "videoscale ! video/x-raw,width=80,height=64 ! videoscale method=lanczos ! " + MODE,
            {"focus"},
        ),
        ("videoconvert ! videobalance contrast=0.1", {"exposure"}),
        ("videoconvert ! videobalance contrast=2 brightness=0.2", {"exposure"}),
    ],
    ids=["good", "soft", "dark", "burnt"],
)
def test_check_names_what_is_poor(upset: str, poor: set[str]) -> None:
    source = f"{CLOTH} flaw-spacing=0 margin=40 ! {MODE} ! {upset}"
    source += " ! videoconvert ! video/x-raw,format=GRAY8"
    findings = json.loads(inspect("check", "--camera", source, "--frames=8", "--json").stdout)

    assert poor <= {name for name, finding in findings.items() if finding["state"] == "poor"}
    if not poor:
        assert {finding["state"] for finding in findings.values()} == {"good"}
        assert findings["edges"]["value"] == pytest.approx(240, abs=12)


def test_check_and_the_page_share_their_findings(tmp_path: Path) -> None:
    said = inspect("check", camera(), "--frames=8").stdout
    with station(tmp_path, camera()) as line:
        wait_until(lambda: len(frames(tmp_path / "rolls/000001")) > 8)
        (findings,) = line.get("setup")
    assert all(finding["advice"] in said for finding in findings.values())
