#!/usr/bin/env python3
"""Times the chain, its peers and everything else that users wait for, in one run.

Name PARTs to run only those. The peers need a Python with requirements.txt installed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from launches import (
    CLOTH,
    SINK,
    STAGES,
    Case,
    Clip,
    execute,
    launch,
    make_clip,
    time_frames,
)

HERE = Path(__file__).resolve().parent
STRIP, HD = "4096x256", "1920x1080"
SIZES = ["256x256", "640x480", HD, STRIP, "8192x1024", "5472x3648"]
FORMATS = ["GRAY8", "GRAY16_LE", "NV12", "RGB"]
PEERS = ["padim", "patchcore", "efficientad"]
PARTS = [
    "yardstick",
    "recipes",
    "sizes",
    "formats",
    "cpus",
    "extras",
    "pipelines",
    "module",
    "commands",
    "growth",
    "network",
    "anomalib",
    "live",  # last: its trace swells this process, and a child's peak memory starts from that
]
ROUNDS = 5
USUAL_RATE = 150e6  # only to choose how many frames fill --seconds


def row(name: str, cells: Iterable[object]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"{name:36}", *(f"{text:>10}" for text in texts), flush=True)


def heading(name: str, *columns: str) -> None:
    print()
    row(name, columns)


class Benchmark:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work
        self.resnet_rate = 0.0

    def clip(self, size: str, pixel_format: str = "GRAY8") -> Clip:
        return make_clip(
            self.work, size, pixel_format, self.options.strips if size == STRIP else None
        )

    def frames(self, clip: Clip, copies: int = 1) -> int:
        return max(6, int(self.options.seconds * USUAL_RATE / clip.pixels / copies))

    def rates(self, cases: list[Case]) -> list[float]:
        """Each one's median. They take turns, since a shared machine's speed drifts."""
        rounds = [
            [time_frames(case, self.frames(case.clip, case.copies)).rate for case in cases]
            for _ in range(ROUNDS)
        ]
        return [statistics.median(rates) for rates in zip(*rounds, strict=True)]

    def rate(self, pixels_a_second: float) -> list[object]:
        return [
            pixels_a_second / 1e6,
            pixels_a_second / self.resnet_rate if self.resnet_rate else "-",
        ]

    def peer(self, name: str, description: str = "") -> tuple[str, float]:
        """The peer's best runtime, and its rate there."""
        command = [
            self.options.python,
            HERE / "runtimes.py",
            name,
            str(self.options.seconds),
            self.clip(STRIP).folder / "0.raw",
        ]
        result = subprocess.run(
            command, input=description, capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            raise SystemExit(f"{name} failed; see --python:\n{result.stderr[-2000:]}")
        rates: dict[str, float] = json.loads(result.stdout.splitlines()[-1])
        return max(rates.items(), key=lambda item: item[1])

    def built(self, name: str) -> Path:
        execute("ninja", "-C", self.options.build, f"tests/benchmarks/{name}")
        return Path(self.options.build, "tests/benchmarks", name)

    def yardstick(self) -> None:
        runtime, self.resnet_rate = self.peer("resnet")
        heading("Yardstick", "Mpx/s")
        row(f"ResNet-18 to layer 3, {runtime}", [self.resnet_rate / 1e6])

    def chain_table(self, title: str, clips: Iterable[Clip]) -> None:
        heading(
            title,
            "Mpx/s",
            "x ResNet",
            "x 1 thread",
            "features",
            "saliency",
            "threshold",
            "median ms",
            "99% ms",
            "peak MB",
        )
        cases = [Case(clip, threads=threads) for clip in clips for threads in (1, 0)]
        rates = self.rates(cases)
        for case, alone, plain in zip(cases[1::2], rates[::2], rates[1::2], strict=True):
            clip = case.clip
            traced = time_frames(case, self.frames(clip), trace=True)
            shares = [f"{traced.share(stage):.0%}" for stage in STAGES]
            latency = [1000 * seconds for seconds in traced.latency()]
            row(
                f"{clip.width}x{clip.height} {clip.format}",
                [
                    *self.rate(plain),
                    plain / alone,
                    *shares,
                    *latency,
                    round(traced.megabytes),
                ],
            )

    def recipes(self) -> None:
        heading("With a recipe", "Mpx/s", "x ResNet", "frames/s", "no overlap")
        for size, pixel_format, design in (
            (HD, "GRAY8", "none"),
            (HD, "GRAY8", "checks"),
            (HD, "GRAY8", "print"),
            (HD, "RGB", "print"),
            ("256x256", "GRAY8", "none"),
        ):
            cloth, apart = f"design={design}", f"speed={size.split('x')[1]}"
            recipe = self.work / f"{size}-{pixel_format}-{design}.recipe"
            camera = f"{CLOTH} {cloth} {apart} flaw-spacing=0 ! video/x-raw,"
            camera += "width={},height={}".format(*size.split("x"))
            camera += f" ! videoconvert ! video/x-raw,format={pixel_format}"
            execute("fabric-inspect", "learn", "--camera", camera, "--frames=12", "-o", recipe)
            cases = [
                Case(make_clip(self.work, size, pixel_format, None, settings), recipe=recipe)
                for settings in (cloth, f"{cloth} {apart}")
            ]
            usual, unshared = self.rates(cases)
            if self.resnet_rate:  # at its best so far, so that a slow moment flatters no row
                self.resnet_rate = max(self.resnet_rate, self.peer("resnet")[1])
            cells = [*self.rate(usual), usual / cases[0].clip.pixels, f"{unshared / usual:.0%}"]
            row(f"{size} {pixel_format}, design {design}", cells)

    def sizes(self) -> None:
        self.chain_table("The chain, by size", map(self.clip, self.options.sizes))

    def formats(self) -> None:
        self.chain_table("The chain, by format", (self.clip(HD, name) for name in FORMATS))

    def cpus(self) -> None:
        heading("The chain at 1080p, by CPU level", "Mpx/s", "x ResNet")
        cases = [Case(self.clip(HD), cpu=cpu) for cpu in ("baseline", "avx2", "avx512", "vnni")]
        for case, rate in zip(cases, self.rates(cases), strict=True):
            row(f"at most {case.cpu}", self.rate(rate))

    def extras(self) -> None:
        heading("Added to the chain at 1080p", "Mpx/s", "more time")
        endings = {
            "nothing": SINK,
            "log": f"defectlog location={self.work}/log.jsonl ! {SINK}",
            "tracker": f"defecttracker ! {SINK}",
            "overlay": f"defectoverlay ! {SINK}",
            "overlay and recording": "queue max-size-buffers=2 ! defectoverlay ! jpegenc quality=80"
            " ! matroskamux ! filesink buffer-mode=unbuffered async=false"
            f" location={self.work}/video.mkv",
        }
        rates = self.rates([Case(self.clip(HD), after=ending) for ending in endings.values()])
        for name, rate in zip(endings, rates, strict=True):
            row(name, [rate / 1e6, f"{rates[0] / rate - 1:.0%}"])

    def pipelines(self) -> None:
        heading("Pipelines in one process, 1080p", "Mpx/s", "of one")
        one, four = self.rates([Case(self.clip(HD), copies=copies) for copies in (1, 4)])
        row("one", [one / 1e6])
        row("four together", [four / 1e6, f"{four / one:.0%}"])

    def module(self) -> None:
        timer = self.built("time-inspector")
        heading("The Python module", "Mpx/s", "of C call", "of chain")
        folder = str(self.options.build.resolve() / "tests/python")
        for clip in self.clip("256x256"), self.clip(HD):
            frames = self.frames(clip)
            given = [clip.folder, clip.width, clip.height, frames]
            script = [HERE / "module.py", *given]
            rounds = [
                (
                    float(execute("/usr/bin/python3", *script, PYTHONPATH=folder).output),
                    float(execute(timer, *given).output),
                    time_frames(Case(clip), frames).rate,
                )
                for _ in range(ROUNDS)
            ]
            rate, call, chain = (statistics.median(rates) for rates in zip(*rounds, strict=True))
            row(
                f"{clip.width}x{clip.height}",
                [rate / 1e6, f"{rate / call:.0%}", f"{rate / chain:.0%}"],
            )

    def live(self) -> None:
        heading("Live 1080p60", "frames", "dropped", "median ms", "99% ms", "peak MB")
        frames, log = int(60 * self.options.live), self.work / "live.jsonl"
        queue = "queue max-size-buffers=8 max-size-bytes=0 leaky=downstream"
        case = Case(
            self.clip(HD),
            before=f"clocksync sync-to-first=true ! {queue} !",
            after=f"defectlog location={log} ! {SINK} async=false",
        )
        timing = time_frames(case, frames, trace=True)
        inspected = json.loads(log.read_text().splitlines()[-1])["frames_inspected"]
        latency = [1000 * seconds for seconds in timing.latency(("queue", *STAGES))]
        row(
            f"{self.options.live:g} s",
            [frames, frames - inspected, *latency, round(timing.megabytes)],
        )

    def commands(self) -> None:
        work, strips, video = self.work, self.work / "set/images", self.work / "clip.mkv"
        strips.mkdir(parents=True)
        (work / "set/masks").mkdir()
        store = "pngenc ! multifilesink location="
        launch(f"{self.clip(STRIP).source(10)} ! {store}{strips}/%d.png")
        balls = "videotestsrc pattern=ball num-buffers=10"
        strip_mode = "video/x-raw,format=GRAY8,width=4096,height=256"
        launch(f"{balls} ! {strip_mode} ! {store}{work}/set/masks/%d.png")
        record = f"jpegenc ! matroskamux ! filesink location={video}"
        launch(f"{self.clip(HD, 'I420').source(60)} ! {record}")
        colour_mode = "video/x-raw,format=RGB,width=1920,height=1080"
        launch(f"videotestsrc num-buffers=1 ! {colour_mode} ! {store}{work}/colour.png")

        heading("Commands", "seconds", "peak MB")
        out, recipe = ["-o", work / "out", "--overwrite"], ["--recipe", work / "recipe"]
        first = ["--camera", f"{CLOTH} ! video/x-raw,width=640,height=480", "--frames=1"]
        train = ["train", "--steps=5", "--pretraining-steps=0", "-o", work / "model", "--overwrite"]
        commands: dict[str, list[object]] = {
            "start to first result: one strip": ["run", strips / "0.png", *out, "--no-annotation"],
            "one camera frame, and its report": ["run", *first, *out],
            "learn, ten strips": ["learn", strips, "-o", work / "recipe", "--overwrite"],
            "run, ten strips": ["run", strips, *recipe, *out],
            "run --maps, ten strips": ["run", strips, *recipe, *out, "--maps"],
            "eval, ten strips": ["eval", work / "set", *recipe],
            "run, 60 frames of 1080p MJPEG": ["run", video, *out, "--mm-per-pixel=0.5"],
            "check, the same": ["check", video],
            "report, of those": ["report", work / "out/frames.jsonl", *out],
            "separate, 1080p RGB": ["separate", work / "colour.png", *out],
            "train, five steps": train,
        }
        for name, arguments in commands.items():
            runs = [execute("fabric-inspect", *arguments)]
            while len(runs) < 5 and sum(run.seconds for run in runs) < self.options.seconds:
                runs.append(execute("fabric-inspect", *arguments))
            row(name, [statistics.median(run.seconds for run in runs), round(runs[-1].megabytes)])
        started = launch(Case(self.clip(HD)).description(1))
        row("gst-launch, one 1080p frame", [started.seconds, round(started.megabytes)])
        mode = "video/x-raw,width=1920,height=1080"
        woven = launch(f"{CLOTH} speed=1080 num-buffers=10 ! {mode} ! {SINK}")
        row("fabrictestsrc, ten new 1080p frames", [woven.seconds, round(woven.megabytes)])

    def growth(self) -> None:
        heading("Ten times the job", "seconds", "peak MB", "x time", "x memory")
        out = ["--overwrite", "-o", self.work / "grown"]
        recipe = self.work / "grown.recipe"
        checks = make_clip(self.work, HD, "GRAY8", None, "design=checks speed=1080")
        roll = f"{CLOTH} speed=192 line-scan=true ! video/x-raw,width=256,height=192"

        def on_camera(camera: str, frames: int) -> list[object]:
            scale = ["--mm-per-pixel=0.5", "--no-annotation"]
            return ["run", "--camera", camera, f"--frames={frames}", *scale, *out]

        def learn(frames: int) -> list[object]:
            camera = ["--camera", checks.source(frames), f"--frames={frames}"]
            return ["learn", *camera, "--overwrite", "-o", recipe]

        jobs: dict[str, Callable[[int], list[list[object]]]] = {
            "run, 20 frames of 1080p": lambda times: [
                on_camera(self.clip(HD if times == 1 else "5472x3648").source(20), 20)
            ],
            "learn, 20 frames of 1080p checks": lambda times: [learn(20 * times)],
            "run, 60 frames by that recipe": lambda times: [
                learn(20 * times),
                [*on_camera(checks.source(60), 60), "--recipe", recipe],
            ],
            "run, a roll of 100 m": lambda times: [[*on_camera(roll, 1042 * times), "--line-scan"]],
            "report, of that roll": lambda times: [
                [*on_camera(roll, 1042 * times), "--line-scan"],
                ["report", self.work / "grown/frames.jsonl", *out],
            ],
        }
        for name, commands in jobs.items():
            usual, large = (
                [execute("fabric-inspect", *words) for words in commands(times)][-1]
                for times in (1, 10)
            )
            ratios = [large.seconds / usual.seconds, large.megabytes / usual.megabytes]
            row(name, [usual.seconds, round(usual.megabytes), *ratios])

    def network(self) -> None:
        description = execute(self.built("time-network"), self.options.seconds).output
        ours = json.loads(description)
        runtime, rate = self.peer("ours", description)

        heading("Our network alone, 4096x256", "Mpx/s", "x ResNet", "x OpenVINO")
        row(runtime, self.rate(rate))
        row("our kernels", [*self.rate(ours["pixel_rate"]), ours["pixel_rate"] / rate])
        print(f"Multiply-adds a pixel: {ours['multiply_adds_a_pixel']:.0f}")

    def anomalib(self) -> None:
        heading("anomalib's whole models, 4096x256", "Mpx/s", "x ResNet", "our chain")
        (ours,) = self.rates([Case(self.clip(STRIP))])
        for name in self.options.peers:
            runtime, rate = self.peer(name)
            row(name, [*self.rate(rate), f"{ours / rate:.0f} x", f" on {runtime}"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    add("--build", type=Path, default=HERE.parents[1] / "build", help="the build folder")
    add("--python", default=sys.executable, help="the Python for yardstick, network and anomalib")
    add("--seconds", type=float, default=1.5, help="about how long each run takes (%(default)s)")
    add("--live", type=float, default=10, help="seconds of live video (%(default)s)")
    add(
        "--sizes", type=lambda text: text.split(","), default=SIZES, help="such as 640x480,4096x256"
    )
    add("--peers", type=lambda text: text.split(","), default=PEERS, help=",".join(PEERS))
    add("--strips", type=Path, help="a folder of real 4096x256 PNG files, for that size")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")

    build = options.build.resolve()
    os.environ["PATH"] = f"{build}/pipelines/program:{os.environ['PATH']}"
    os.environ["GST_PLUGIN_PATH_1_0"] = f"{build}/gst-plugin"
    os.environ["GST_REGISTRY_1_0"] = f"{build}/tests/benchmarks/registry.bin"
    launch(f"fakesrc num-buffers=1 ! {SINK}")  # so that no timed run has to scan the plugins

    names = [
        line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line
    ]
    print(len(os.sched_getaffinity(0)), "cores", *(name.split(":")[1] for name in names[:1]))
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(options, Path(work))
        for part in PARTS:
            if part in (options.parts or PARTS):
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
