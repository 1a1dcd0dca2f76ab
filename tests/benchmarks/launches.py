"""Frames to time with, and timed runs of gst-launch and the program."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

STAGES = ("mcnnfeatures", "lrdsaliency", "optthreshold")
SINK = "fakesink sync=false enable-last-sample=false"
CLOTH = "fabrictestsrc seed=3 weave=twill yarn-size=6 flaw-spacing=1000 speed=32"


@dataclass
class Finished:
    output: str
    seconds: float
    megabytes: float  # resident, at the peak


def execute(*command: object, **environment: str) -> Finished:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            stderr=output,
            env={**os.environ, "LC_ALL": "C", **environment},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        finished = Finished(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{finished.output[-2000:]}")
    return finished


def launch(description: str, **environment: str) -> Finished:
    return execute("gst-launch-1.0", "--no-position", *description.split(), **environment)


@dataclass(frozen=True)
class Clip:
    """Raw frames in files, which play over and over. Making them is no part of what is timed."""

    folder: Path
    width: int
    height: int
    format: str

    @property
    def pixels(self) -> int:
        return self.width * self.height

    def source(self, frames: int) -> str:
        return (
            f"multifilesrc location={self.folder}/%d.raw loop=true num-buffers={frames}"
            f" ! rawvideoparse width={self.width} height={self.height} framerate=60/1"
            f" format={self.format.lower().replace('_', '-')}"
        )


@cache
def make_clip(
    work: Path, size: str, pixel_format: str, images: Path | None = None, cloth: str = ""
) -> Clip:
    """Of procedural cloth; or of the PNG files in `images`, which must be of this size.

    `cloth` has more properties for fabrictestsrc.
    """
    width, height = map(int, size.split("x"))
    clip = Clip(Path(tempfile.mkdtemp(dir=work)), width, height, pixel_format)
    caps = f"video/x-raw,width={width},height={height}"
    store = (
        f"videoconvert ! {caps},format={pixel_format} ! multifilesink location={clip.folder}/%d.raw"
    )
    if images:
        for index, image in enumerate(sorted(images.glob("*.png"))):
            (clip.folder / f"{index}.png").symlink_to(image.resolve())
        files = f"multifilesrc location={clip.folder}/%d.png caps=image/png,framerate=1/1"
        launch(f"{files} ! pngdec ! {store}")
        return clip

    count = max(3, min(16, 30_000_000 // clip.pixels))
    launch(f"{CLOTH} {cloth} num-buffers={count} ! {caps} ! {store}")
    # The cloth runs back again, so that it never jumps.
    for step in range(1, count - 1):
        (clip.folder / f"{count - 1 + step}.raw").symlink_to(f"{count - 1 - step}.raw")
    return clip


@dataclass(frozen=True)
class Case:
    """The chain, with what surrounds it."""

    clip: Clip
    threads: int = 0
    before: str = ""
    after: str = SINK
    copies: int = 1  # of the whole pipeline, in one process
    cpu: str = "vnni"  # the highest level allowed
    recipe: Path | None = None

    def description(self, frames: int) -> str:
        threads = f"threads={self.threads}"
        recipe = f"recipe={self.recipe}" if self.recipe else ""
        chain = f"mcnnfeatures {threads} ! lrdsaliency {threads} {recipe} ! optthreshold"
        return f"{self.clip.source(frames)} ! {self.before} {chain} ! {self.after} " * self.copies


@dataclass
class Timing:
    rate: float  # pixels a second
    megabytes: float
    waits: dict[str, list[float]]  # each frame's seconds in each element

    def share(self, stage: str) -> float:
        return sum(self.waits[stage]) / sum(sum(self.waits[name]) for name in STAGES)

    def latency(self, elements: tuple[str, ...] = STAGES) -> tuple[float, float]:
        """The median and the 99th percentile, less the first frame, which allocates."""
        totals = [
            sum(frame) for frame in zip(*(self.waits[name] for name in elements), strict=False)
        ][1:]
        return statistics.median(totals), statistics.quantiles(totals, n=100, method="inclusive")[
            -1
        ]


def time_frames(case: Case, frames: int, trace: bool = False) -> Timing:
    environment = {"FABRICINSPECT_CPU": case.cpu}
    if trace:
        environment |= {"GST_TRACERS": "latency(flags=element)", "GST_DEBUG": "GST_TRACER:7"}
    finished = launch(case.description(frames), **environment)

    # gst-launch starts its clock once the first frame has reached the sink.
    ((hours, minutes, seconds),) = re.findall(r"ended after (\d+):(\d+):([\d.]+)", finished.output)
    elapsed = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
    waits = defaultdict(list)
    pattern = r"element-latency, .* element=\(string\)(?:fab)?([a-z]+).* time=\(guint64\)(\d+)"
    for element, nanoseconds in re.findall(pattern, finished.output):
        waits[element].append(int(nanoseconds) / 1e9)
    pixels = case.copies * (frames - 1) * case.clip.pixels
    return Timing(pixels / elapsed, finished.megabytes, waits)
