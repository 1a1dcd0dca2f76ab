"""Whole rolls through the chain and `report`: of fabrictestsrc's cloth, or of real strips."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gi
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tools import inspect, launch, read_log
from truth import MM, Flaw, Outcome, scatter

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

WIDTH, HEIGHT = 384, 256
MODE = f"video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT}"
SPEED, SWING, STOP_EVERY, STOP_FRAMES = 40, 0.6, 400, 30

Cloth = NDArray[np.float32]


@dataclass(frozen=True)
class Camera:
    line_scan: bool
    drop_every: int
    drop_frames: int

    @property
    def along(self) -> float:
        return 0.45 if self.line_scan else MM


CAMERAS = {
    "area": Camera(False, 150, 2),  # its frames overlap, so that these drops lose no cloth
    "area-gaps": Camera(False, 700, 20),  # these do, and the length must be estimated
    "line-scan": Camera(True, 90, 2),
}


@dataclass
class Trial:
    camera: Camera
    metres: float
    folder: Path
    with_recipe: bool = True
    properties: str = ""

    @property
    def rows(self) -> int:
        return round(self.metres * 1000 / self.camera.along)

    def flaws(self, seed: int) -> list[Flaw]:
        return scatter(seed, 10, WIDTH - 10, self.rows)

    def inspector(self, *clean: object) -> str:
        """The rest of a launch line. `clean` is what a recipe is learnt from."""
        properties = f"{self.properties} mm-per-pixel={MM} log={self.folder}/log.jsonl"
        if self.camera.line_scan:
            properties += f" line-scan=true mm-per-row={self.camera.along}"
        if self.with_recipe:
            inspect("learn", *clean, "-o", self.folder / "recipe")
            properties += f" recipe={self.folder}/recipe"
        return f"fabricinspect overlay=false {properties} ! fakesink"

    def outcome(self, flaws: list[Flaw], tops: list[int]) -> Outcome:
        inspect("report", self.folder / "log.jsonl", "-o", self.folder)
        roll = json.loads((self.folder / "roll.json").read_text())
        return Outcome(roll, flaws, tops, HEIGHT, self.camera.along)


def procedural_roll(trial: Trial, weave: str, seed: int) -> Outcome:
    camera, flaws, truth = trial.camera, trial.flaws(seed), trial.folder / "truth.jsonl"
    cloth = f"fabrictestsrc seed={seed} weave={weave} light-drift=0.1 flaw-spacing=0"
    planted = ";".join(f"{f.kind}:{f.x},{f.y},{f.width},{f.length}" for f in flaws)
    launch(
        f"{cloth} flaws={planted} length={trial.rows} truth={truth} line-scan={camera.line_scan}"
        f" speed={SPEED} speed-variation={SWING} stop-every={STOP_EVERY} stop-frames={STOP_FRAMES}"
        f" drop-every={camera.drop_every} drop-frames={camera.drop_frames} ! {MODE} ! "
        + trial.inspector("--camera", f"{cloth} speed={HEIGHT} ! {MODE}", "--frames=20")
    )
    views = [line for line in read_log(truth) if line["record"] == "view"]
    return trial.outcome(flaws, [view["top"] for view in views if not view["dropped"]])


def read_strips(folder: Path, left: int) -> list[NDArray[np.uint8]]:
    paths = sorted(folder.glob("*.png"))
    return [np.array(Image.open(path).convert("L"))[:, left : left + WIDTH] for path in paths]


def stack(strips: list[NDArray[np.uint8]]) -> Cloth:
    """The longest run of strips that carry on from each other, and then the same backwards. A join
    of any others is a flaw of its own."""
    runs = [strips[0].astype(np.float32)]
    for strip in strips[1:]:
        usual = np.abs(np.diff(runs[-1], axis=0)).mean()
        if np.abs(strip[0] - runs[-1][-1]).mean() < 1.2 * usual:
            runs[-1] = np.vstack([runs[-1], strip])
        else:
            runs.append(strip.astype(np.float32))
    longest = max(runs, key=len)
    return np.vstack([longest, longest[-2:0:-1]])


def marked_rows(cloth: Cloth, flaws: list[Flaw], top: int, count: int) -> Cloth:
    """The cloth repeats without end. A hole lets light through, and other marks darken it."""
    rows = cloth.take(range(top, top + count), axis=0, mode="wrap")
    for flaw in flaws:
        if flaw.y < top + count and flaw.y + flaw.length > top:
            y = 2 * (np.arange(count)[:, None] + top + 0.5 - flaw.y) / flaw.length - 1
            x = 2 * (np.arange(WIDTH) + 0.5 - flaw.x) / flaw.width - 1
            straight = flaw.kind in ("warp", "weft")
            inside = (np.maximum(abs(x), abs(y)) if straight else np.hypot(x, y)) < 1
            rows[inside] = 240 if flaw.kind == "hole" else rows[inside] / 2
    return rows


def places(trial: Trial) -> Iterator[tuple[int, float]]:
    """The number and the first row of each frame that arrives."""
    camera, number, top = trial.camera, 0, 0.0
    while top < trial.rows:
        if number % (camera.drop_every + camera.drop_frames) < camera.drop_every:
            yield number, top
        number += 1
        if camera.line_scan:
            top += HEIGHT
        elif number % (STOP_EVERY + STOP_FRAMES) < STOP_EVERY:
            top += SPEED * (1 + SWING * math.sin(number / 15))


def real_roll(trial: Trial, data: Path, left: int) -> Outcome:
    """Of the strips in test/good, from column `left`. Those in train/good make the recipe."""
    clean = trial.folder / "clean"
    clean.mkdir()
    for index, strip in enumerate(read_strips(data / "train/good", left)):
        Image.fromarray(strip).save(clean / f"{index}.png")
    cloth = stack(read_strips(data / "test/good", left))
    flaws, dice = trial.flaws(left), np.random.default_rng(left)
    noise = dice.normal(0, 1, (2 * HEIGHT, WIDTH)).astype(np.float32)

    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"appsrc name=camera block=true format=time caps={MODE},framerate=0/1 ! "
        + trial.inspector(clean)
    )
    pipeline.set_state(Gst.State.PLAYING)
    for number, top in places(trial):
        # A camera sees parts of a row's travel, and new noise in each frame.
        rows = marked_rows(cloth, flaws, int(top), HEIGHT + 1)
        frame = rows[:-1] + top % 1 * (rows[1:] - rows[:-1])
        frame += noise[dice.integers(HEIGHT) :][:HEIGHT]
        buffer = Gst.Buffer.new_wrapped(frame.round().clip(0, 255).astype(np.uint8).tobytes())
        buffer.pts = number * Gst.SECOND // 30
        buffer.offset, buffer.offset_end = number, number + 1
        pipeline.get_by_name("camera").emit("push-buffer", buffer)
    pipeline.get_by_name("camera").emit("end-of-stream")
    ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
    end = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, ends)
    pipeline.set_state(Gst.State.NULL)
    assert end.type == Gst.MessageType.EOS, end.parse_error()
    return trial.outcome(flaws, [int(top) for _, top in places(trial)])
