#!/usr/bin/python3
"""Measures what docs/rolls.md states. Run it in `meson devenv`; name PARTs to run only those."""

import argparse
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / "pipelines"), str(TESTS / "benchmarks")]

from launches import SINK, STAGES, Case, Clip, execute, time_frames  # noqa: E402
from logs import defect, write_log  # noqa: E402
from trials import CAMERAS, Trial, procedural_roll, real_roll  # noqa: E402
from truth import Outcome  # noqa: E402

WEAVES = ["plain", "twill", "knit", "patterned", "felt"]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def new_trial(camera: str, options: argparse.Namespace) -> Trial:
    folder = Path(tempfile.mkdtemp(dir=options.work))
    return Trial(CAMERAS[camera], options.metres, folder, not options.no_recipe, options.set)


def show(cloth: str, camera: str, outcome: Outcome) -> None:
    once = len(outcome.flaws) - len(outcome.not_once)
    others = [defect["score"] for defect in outcome.extra]
    row(
        cloth,
        camera,
        f"{once} of {len(outcome.flaws)}",
        f"{len(others)} ({max(others):.1f})" if others else 0,
        f"{outcome.worst_place:.2%}",
        f"{outcome.length_error:+.3%}",
        f"{outcome.roll['points']} / {outcome.true_points}",
    )


def procedural(options: argparse.Namespace) -> None:
    row(
        "Cloth",
        "Camera",
        "Found once",
        "Others (top score)",
        "Worst place",
        "Length",
        "Points / true",
    )
    seeds = range(1, options.rolls + 1)
    for seed, weave, camera in zip(seeds, cycle(WEAVES), cycle(options.cameras)):
        show(weave, camera, procedural_roll(new_trial(camera, options), weave, seed))


def real(options: argparse.Namespace) -> None:
    for data in options.strips:
        for camera in options.cameras:
            show(data.name, camera, real_roll(new_trial(camera, options), data, options.left))


class Moving(Clip):
    def source(self, frames: int) -> str:
        return (
            f"fabrictestsrc seed=3 weave=twill flaw-spacing=2000 speed={self.height // 8}"
            f" speed-variation=0.6 stop-every=60 stop-frames=10 drop-every=50 num-buffers={frames}"
            f" ! video/x-raw,width={self.width},height={self.height}"
        )


def cost(options: argparse.Namespace) -> None:
    row("Frame", "Tracker, ms a frame", "Share of the chain")
    for width, height in (256, 256), (640, 480), (4096, 256), (1920, 1080):
        frames = min(600, 200_000_000 // (width * height))
        case = Case(Moving(options.work, width, height, "GRAY8"), after=f"defecttracker ! {SINK}")
        waits = time_frames(case, frames, trace=True).waits
        tracker = sum(waits["defecttracker"])
        whole = tracker + sum(sum(waits[name]) for name in STAGES)
        row(f"{width}x{height}", f"{1000 * tracker / frames:.2f}", f"{tracker / whole:.1%}")


def page(options: argparse.Namespace) -> None:
    from browser import open_browser

    painted = "requestAnimationFrame(() => setTimeout(arguments[0]))"
    row("Defects", "report, s", "Page, MB", "Opens in, s")
    with open_browser() as chrome:
        for count in 100, 10_000, 30_000:
            records = (defect(i * 37 % 990, 100_000 * i / count) for i in range(count))
            log, out = write_log(options.work / "log", records, 100_000), options.work / str(count)
            seconds, times = execute("fabric-inspect", "report", log, "-o", out).seconds, []
            for _ in range(3):
                chrome.get("about:blank")
                start = time.perf_counter()
                chrome.get((out / "roll.html").as_uri())
                chrome.execute_async_script(painted)
                times.append(time.perf_counter() - start)
            megabytes = (out / "roll.html").stat().st_size / 1e6
            row(f"{count:,}", f"{seconds:.2f}", f"{megabytes:.1f}", f"{max(times):.2f}")


def main() -> None:
    parts = {part.__name__: part for part in (procedural, real, cost, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=", ".join(parts))
    add("--metres", type=float, default=100, help="of each roll (%(default)s)")
    add("--rolls", type=int, default=6, help="of procedural cloth (%(default)s)")
    add("--cameras", nargs="+", choices=CAMERAS, default=list(CAMERAS))
    add("--no-recipe", action="store_true")
    add("--set", default="", help="properties of fabricinspect, as in a launch line")
    add("--strips", nargs="+", type=Path, default=[], help="folders with train/good and test/good")
    add("--left", type=int, default=2048, help="the first column to take of them (%(default)s)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as work:
        options.work = Path(work)
        for name in options.parts or parts:
            parts[name](options)


if __name__ == "__main__":
    main()
