"""Times one peer on a 4096x256 frame, on all cores, and prints its pixel rates as JSON.

    runtimes.py {resnet,padim,patchcore,efficientad,ours} SECONDS FRAME

FRAME is raw 8-bit grey. "ours" reads time-network's description on standard input. Weights are
random, since they make no difference to the time.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

WIDTH, HEIGHT, TILE = 4096, 256, 256
PATCHCORE_BANK = 2000  # as in peer.py; anomalib's default of 10% would be far slower


def time_resnet(frame: torch.Tensor, seconds: float) -> dict[str, float]:
    """The yardstick: ResNet-18 up to layer3, in fp32, channels-last, traced and frozen."""
    from torchvision.models import resnet18

    model = nn.Sequential(*list(resnet18().children())[:7]).eval()
    model = model.to(memory_format=torch.channels_last)
    batch = frame.repeat(1, 3, 1, 1).contiguous(memory_format=torch.channels_last)
    frozen = torch.jit.freeze(torch.jit.trace(model, batch, check_trace=False))
    for _ in range(3):
        frozen(batch)
    times: list[float] = []
    while len(times) < 5 or sum(times) < seconds:
        start = time.perf_counter()
        frozen(batch)
        times.append(time.perf_counter() - start)
    return {"PyTorch f32": WIDTH * HEIGHT / statistics.median(times)}


class Ours(nn.Module):
    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__()
        self.layers, self.outputs = description["layers"], description["outputs"]
        channels = [1] + [layer["channels"] for layer in self.layers]
        self.steps = nn.ModuleList(self.step(x, channels[x["input"]]) for x in self.layers)

    @staticmethod
    def step(layer: dict[str, Any], inputs: int) -> nn.Module:
        if layer["kind"] in ("linear", "relu"):
            kernel, stride = layer["kernel"], layer["stride"]
            return nn.Conv2d(inputs, layer["channels"], kernel, stride, (kernel - stride) // 2)
        return {
            "shrink": nn.AvgPool2d(layer["scale"]),
            "max-pool": nn.MaxPool2d(2),
            "enlarge": nn.Upsample(scale_factor=2, mode="bilinear"),
        }[layer["kind"]]

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, ...]:
        maps = [image]
        for layer, step in zip(self.layers, self.steps, strict=True):
            result = step(maps[layer["input"]])
            if layer["add"]:
                result = result + maps[layer["add"]]
            maps.append(functional.relu(result) if layer["kind"] == "relu" else result)
        return tuple(maps[index] for index in self.outputs)


class Scores(nn.Module):
    """An anomalib model, less the empty fields of its result, which cannot be traced."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, tiles: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        result = self.model(tiles)
        return result.anomaly_map, result.pred_score


def anomalib_model(name: str) -> nn.Module:
    from anomalib.models.image.efficient_ad.torch_model import EfficientAdModel
    from anomalib.models.image.padim.torch_model import PadimModel
    from anomalib.models.image.patchcore.torch_model import PatchcoreModel

    if name == "padim":
        model = PadimModel(pre_trained=False)
        positions, features = (TILE // 4) ** 2, model.n_features
        model.gaussian.mean = torch.rand(features, positions)
        model.gaussian.inv_covariance = torch.rand(positions, features, features)
    elif name == "patchcore":
        model = PatchcoreModel(["layer2", "layer3"], "resnet18", pre_trained=False)
        model.memory_bank = torch.rand(PATCHCORE_BANK, sum(model.feature_extractor.out_dims))
    else:
        model = EfficientAdModel()
    return Scores(model)


def time_on_openvino(model: nn.Module, batch: torch.Tensor, seconds: float) -> dict[str, float]:
    """At each precision that the CPU has: one frame at a time, and as many at once as it likes."""
    import openvino

    core = openvino.Core()
    traced = torch.jit.trace(model.eval(), batch, check_trace=False)
    converted = openvino.convert_model(traced, example_input=batch, input=list(batch.shape))
    has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    rates = {}
    for precision in ["f32", "bf16"] if has_bf16 else ["f32"]:
        for hint in ("LATENCY", "THROUGHPUT"):
            settings = {"INFERENCE_PRECISION_HINT": precision, "PERFORMANCE_HINT": hint}
            queue = openvino.AsyncInferQueue(core.compile_model(converted, "CPU", settings))
            for duration in (0, seconds):  # the first is to warm up
                start, runs = time.perf_counter(), 0
                while runs % len(queue) or not runs or time.perf_counter() < start + duration:
                    queue.start_async(batch.numpy(), share_inputs=True)
                    runs += 1
                queue.wait_all()
            rate = runs * batch[:, 0].numel() / (time.perf_counter() - start)
            rates[f"OpenVINO {precision} {hint.lower()}"] = rate
    return rates


def main(name: str, duration: str, path: str) -> dict[str, float]:
    pixels = torch.frombuffer(bytearray(Path(path).read_bytes()), dtype=torch.uint8)
    frame, seconds = pixels.view(1, 1, HEIGHT, WIDTH) / 255, float(duration)
    if name == "resnet":
        return time_resnet(frame, seconds)
    if name == "ours":
        return time_on_openvino(Ours(json.load(sys.stdin)), frame, seconds)
    # PaDiM reads all its covariances for each batch, so it gains most from a large one.
    tiles = torch.cat(frame.repeat(1, 3, 1, 1).split(TILE, 3))
    return time_on_openvino(anomalib_model(name), tiles if name == "padim" else tiles[:1], seconds)


if __name__ == "__main__":
    # OpenVINO's converter would report its use to its makers.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    with torch.no_grad():
        print(json.dumps(main(*sys.argv[1:])))
