"""`learn` and `run` on videos, sequences and simulated cameras."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image
from tools import (
    CLOTH,
    FLAW,
    HEIGHT,
    MODE,
    WITH_FLAW,
    background,
    decoded_frames,
    finds_flaw,
    frames,
    gaps,
    inspect,
    launch,
    pixels,
    read_log,
    refusal,
    wait_until,
)

LIVE = ["--camera", f"{CLOTH} flaw-spacing=0 is-live=true ! {MODE}"]


def test_video_gives_log_recording_and_report(video: Path, recipe: Path, tmp_path: Path) -> None:
    named, out = tmp_path / 'é "50%d" !.mkv', tmp_path / 'é "50%d" !'
    shutil.copy(video, named)
    inspect("run", named, "-o", out, "--recipe", recipe, "--mm-per-pixel=0.5", "--roll=Nº 7")

    assert [line["frame"] for line in frames(out)] == list(range(12))
    assert finds_flaw(frames(out)[0])
    assert decoded_frames(out / "annotated.mkv") == 12
    roll = json.loads((out / "roll.json").read_text())
    worst = max(roll["defects"], key=lambda defect: defect["score"])
    middle = (FLAW["x"] + FLAW["width"] / 2) * 0.5, (FLAW["y"] + FLAW["height"] / 2) * 0.5
    assert (worst["x_mm"], worst["y_mm"]) == pytest.approx(middle, abs=5)
    assert roll["length_mm"] == pytest.approx((HEIGHT + 11 * 8) * 0.5, abs=1)
    assert "Nº 7" in roll.values()


def test_each_of_several_inputs_has_its_own_results(cloth: Path, video: Path, out: Path) -> None:
    inspect(
        "run",
        video,
        video.as_uri(),
        cloth / "fresh.png",
        "-o",
        out,
        "--frames=5",
        "--no-annotation",
    )

    assert [len(frames(out / name)) for name in ("", "roll", "roll~2")] == [1, 5, 5]
    assert not list(out.rglob("*.mkv"))


def test_earlier_results_and_inputs_are_safe(video: Path, out: Path) -> None:
    inspect("run", video, "-o", out)
    assert "--overwrite" in refusal("run", video, "-o", out)
    assert "also an input" in refusal("run", out / "annotated.mkv", "-o", out, "--overwrite")
    assert len(frames(out)) == 12

    inspect("run", video, "-o", out, "--overwrite", "--frames=3")
    assert len(frames(out)) == decoded_frames(out / "annotated.mkv") == 3


def test_h264_whole_half_copied_and_with_no_decoder(tmp_path: Path, out: Path) -> None:
    whole, half = tmp_path / "whole.mp4", tmp_path / "half.mp4"
    launch(
        f"{CLOTH} flaw-spacing=0 speed=1 {WITH_FLAW} num-buffers=100 ! {MODE} ! videoconvert"
        " ! openh264enc bitrate=2000000 gop-size=10 ! h264parse ! mp4mux faststart=true"
        f" ! filesink location={whole}"
    )
    half.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])

    assert "cut short" not in inspect("run", whole, "-o", out).stderr
    assert len(frames(out)) == 100
    assert finds_flaw(frames(out)[0])
    assert "half.mp4 may be cut short" in inspect("run", half, "-o", out, "--overwrite").stderr

    without = {**os.environ, "GST_PLUGIN_FEATURE_RANK": "avdec_h264:0,openh264dec:0"}
    assert "no decoder for H.264" in refusal("run", whole, "-o", out, "--overwrite", env=without)


def test_what_is_no_video_is_refused(tmp_path: Path, out: Path) -> None:
    (tmp_path / "text.mp4").write_text("not a video\n" * 100)
    (tmp_path / "empty.mkv").touch()
    launch(f"audiotestsrc num-buffers=9 ! wavenc ! filesink location={tmp_path}/sound.wav")

    for name in ("text.mp4", "empty.mkv", "sound.wav"):
        assert name in refusal("run", tmp_path / name, "-o", out)
    assert "nosuchsrc" in refusal("run", "--camera", "nosuchsrc", "-o", out)
    assert "secret" not in refusal("run", "nosuch://me:secret@127.0.0.1/", "-o", out)
    assert not list(out.iterdir())


def test_sequence_with_a_bad_image_and_a_new_size(cloth: Path, tmp_path: Path, out: Path) -> None:
    folder = shutil.copytree(cloth / "clean", tmp_path / "in")
    for name in ("0.png", "3.png"):
        (folder / name).write_text("damaged")
    Image.fromarray(pixels(cloth / "flawed.png")[:201, :263]).convert("RGB").save(folder / "10.png")
    errors = inspect("run", folder, "-o", out, "--line-scan", status=1).stderr

    assert "0.png" in errors and "3.png" in errors
    assert [gap["frames"] for gap in gaps(out / "frames.jsonl")] == [1, 1, 2]  # 8 and 9 are missing
    assert [finds_flaw(line) for line in frames(out)] == [False] * 6 + [True]
    assert [decoded_frames(out / name) for name in ("annotated.mkv", "annotated.2.mkv")] == [6, 1]


def test_a_camera_teaches_the_same_recipe_as_its_stills(recipe: Path, out: Path) -> None:
    camera = f"{CLOTH} flaw-spacing=0 speed={HEIGHT} ! {MODE}"
    inspect("learn", "--camera", camera, "--frames=8", "-o", out)

    assert out.read_bytes() == recipe.read_bytes()


def test_recording_stays_under_its_cap(out: Path) -> None:
    inspect("run", "--camera", f"{CLOTH} ! {MODE}", "--frames=120", "--max-recording=1", "-o", out)

    assert 600_000 < sum(file.stat().st_size for file in out.glob("*.mkv")) <= 1_000_000
    assert not (out / "annotated.mkv").exists()
    assert len(frames(out)) == 120


def test_each_roll_has_its_own_files(out: Path) -> None:
    with background("fabric-inspect", "run", *LIVE, "-o", out) as program:
        wait_until(lambda: len(frames(out / "frames.jsonl")) >= 5)
        program.send_signal(signal.SIGUSR1)
        wait_until((out / "roll.html").exists)
        wait_until((out / "annotated-roll2.mkv").exists)
        program.send_signal(signal.SIGINT)
        assert program.wait() == 0

    (second,) = out.glob("frames-*.jsonl")
    assert len(list(out.glob("roll-*/roll.html"))) == 1
    for log, recording in (
        (out / "frames.jsonl", "annotated.mkv"),
        (second, "annotated-roll2.mkv"),
    ):
        assert read_log(log)[-1]["record"] == "totals"
        assert 0 < decoded_frames(out / recording) <= len(frames(log))


def test_under_overload_every_frame_is_counted(out: Path) -> None:
    mode = "video/x-raw,format=GRAY8,width=1280,height=720"
    camera = f"{CLOTH} num-buffers=1 ! {mode} ! imagefreeze is-live=true ! {mode},framerate=2000/1"
    inspect("run", "--camera", camera, "--frames=12", "-o", out)

    missed = sum(gap["frames"] for gap in gaps(out / "frames.jsonl"))
    assert missed > 0
    assert missed + 12 == round(frames(out)[-1]["stream_time"] * 2000) + 1
    assert read_log(out / "frames.jsonl")[-1]["frames_not_inspected"] == missed


def test_overload_is_counted_with_no_frame_rate_and_no_frame_numbers(out: Path) -> None:
    mode = "video/x-raw,format=GRAY8,width=1280,height=720"
    camera = (
        f"{CLOTH} num-buffers=1 ! {mode} ! imagefreeze is-live=true num-buffers=100"
        f" ! {mode},framerate=2000/1 ! jpegenc ! jpegdec"
        " ! capssetter caps=video/x-raw,framerate=0/1"
    )
    slow = {**os.environ, "FABRICINSPECT_CPU": "baseline"}
    inspect("run", "--camera", camera, "-o", out, "--threads=1", env=slow)

    missed = sum(gap["frames"] for gap in gaps(out / "frames.jsonl"))
    assert len(frames(out)) < 70
    assert 70 < missed + len(frames(out)) <= 100  # those before the first cannot be seen


def test_kill_9_loses_under_a_second(out: Path) -> None:
    with background("fabric-inspect", "run", *LIVE, "-o", out):
        wait_until(lambda: len(frames(out / "frames.jsonl")) >= 50)

    assert decoded_frames(out / "annotated.mkv") > len(frames(out)) - 25
    inspect("report", out / "frames.jsonl", "-o", out)


def test_debug_log_explains_a_frame(video: Path, out: Path) -> None:
    debug = {**os.environ, "GST_DEBUG": "fabric*:5", "GST_DEBUG_NO_COLOR": "1"}
    said = inspect("run", video, "-o", out, "--frames=1", env=debug).stderr

    for step in ("find the cloth: inspected", "run the network", "decompose", "outline 1 defects"):
        assert f" ms: {step}" in said
    assert f"score {frames(out)[0]['score']:.2f}" in said


@pytest.mark.parametrize(
    "mode", ["GRAY8", "RGB", "I420,colorimetry=bt601", "NV12,colorimetry=1:4:0:0", "P010_10LE"]
)
def test_recordings_keep_their_levels(cloth: Path, out: Path, mode: str) -> None:
    still = cloth / "fresh.png"
    dim = "videoconvert ! video/x-raw,format=RGB ! videobalance contrast=0.4"
    camera = f"filesrc location={still} ! pngdec ! {dim} ! videoconvert ! video/x-raw,format={mode}"
    inspect("run", "--camera", camera, "-o", out)
    launch(f"filesrc location={still} ! pngdec ! {dim} ! pngenc ! filesink location={out}/true.png")
    launch(f"filesrc location={out}/annotated.mkv ! matroskademux ! filesink location={out}/a.jpg")

    shown, true = pixels(out / "a.jpg")[64:].mean(), pixels(out / "true.png")[64:].mean()
    assert true < 80
    assert shown == pytest.approx(true, abs=4)  # washed out, it is 9 higher


@pytest.mark.parametrize(
    "upset",
    [
        "videorate drop-only=true ! video/x-raw,framerate=10/1 ! capssetter caps=video/x-raw,framerate=25/1",  # noqa: E501
        "capssetter caps=video/x-raw,framerate=50/1,interlace-mode=interleaved",
    ],
    ids=["slow", "interlaced"],
)
def test_no_drops_are_invented(tmp_path: Path, out: Path, upset: str) -> None:
    video = tmp_path / "video.mkv"
    launch(
        f"{CLOTH} speed=2 num-buffers=50 ! {MODE} ! {upset} ! matroskamux"
        f" ! filesink location={video}"
    )
    inspect("run", video, "-o", out, "--line-scan")

    assert read_log(out / "frames.jsonl")[-1]["frames_not_inspected"] == 0
    assert not {"dropped", "suspected"} & {
        gap["reason"] for gap in json.loads((out / "roll.json").read_text())["uninspected"]
    }


@pytest.mark.parametrize(("options", "grade"), [([], "pass"), (["--line-scan"], "incomplete")])
def test_late_frames_count_unless_the_cloth_shows_none_lost(
    tmp_path: Path, out: Path, options: list[str], grade: str
) -> None:
    video, speed = tmp_path / "video.mkv", HEIGHT if options else 16
    camera = f"{CLOTH} flaw-spacing=0 speed={speed} drop-every=8 num-buffers=14 ! {MODE}"
    launch(f"{camera} ! matroskamux ! filesink location={video}")
    inspect("run", video, "-o", out, "--mm-per-pixel=1", "--limit=1000", *options)

    assert gaps(out / "frames.jsonl") == []
    assert json.loads((out / "roll.json").read_text())["grade"] == grade
