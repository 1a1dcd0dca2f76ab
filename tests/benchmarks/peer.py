"""PatchCore, PaDiM or AnomalyDINO behind fabric-inspect's `learn` and `run --maps`.

    peer.py {patchcore,padim,dino} learn FOLDER -o RECIPE
    peer.py {patchcore,padim,dino} run FOLDER -o DIR [--recipe RECIPE] --maps

Each peer sees the frame at full resolution, cut to the cloth that fabric-inspect finds in it.
Its threshold is the highest score of clean images held out of a trial fit. A peer cannot work
without examples, so with no recipe each half of the folder is judged by a fit to the other half,
and the threshold comes from the spread of the scores.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from anomalib.models.components import DynamicBufferMixin
from anomalib.models.components.sampling import KCenterGreedy
from anomalib.models.image.padim.torch_model import PadimModel
from anomalib.models.image.patchcore.torch_model import PatchcoreModel
from numpy.typing import NDArray
from scipy import ndimage
from transformers import AutoModel

Map = NDArray[np.float32]
Window = tuple[slice, slice]

BLUR = 4  # pixels; anomalib's own
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)


@dataclass
class Still:
    path: Path
    size: tuple[int, int]  # rows, columns
    cloth: Window

    def pixels(self) -> torch.Tensor:
        image = np.asarray(cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB))[self.cloth]
        batch = torch.from_numpy(image).permute(2, 0, 1)[None] / 255
        return (batch - IMAGENET_MEAN) / IMAGENET_DEVIATION


def find_cloth(program: str, folder: Path) -> list[Still]:
    with tempfile.TemporaryDirectory() as out:
        command = [program, "run", str(folder), "-o", out, "--no-annotation", "--threads=1"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        lines = [json.loads(line) for line in Path(out, "frames.jsonl").read_text().splitlines()]
    stills = []
    for line in lines:
        box = line.get("cloth", {"x": 0, "y": 0, **line})
        cloth = np.s_[box["y"] : box["y"] + box["height"], box["x"] : box["x"] + box["width"]]
        stills.append(Still(Path(line["file"]), (line["height"], line["width"]), cloth))
    return stills


def update_distances(sampler: KCenterGreedy, cluster_center: torch.Tensor) -> None:
    """anomalib's own copies all the patches at each step, until the heap fills the machine."""
    features = sampler.features
    if sampler.min_distances is None:
        sampler.squares = features.square().sum(1, keepdim=True)
        sampler.min_distances = torch.full_like(sampler.squares, torch.inf)
    products = torch.mv(features, features[cluster_center])[:, None]
    squared = sampler.squares - 2 * products + sampler.squares[cluster_center]
    torch.minimum(sampler.min_distances, squared, out=sampler.min_distances)


KCenterGreedy.update_distances = update_distances


class PatchCore:
    """Fully convolutional, so it needs no tiles."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.model = PatchcoreModel(["layer2", "layer3"], options.backbone or "wide_resnet50_2")
        self.bank = options.bank
        self.patches: dict[Path, torch.Tensor] = {}

    def fit(self, stills: list[Still]) -> None:
        self.model.training = True
        for still in stills:
            if still.path not in self.patches:
                self.patches[still.path] = self.model(still.pixels())
        self.model.embedding_store = [self.patches[still.path] for still in stills]
        count = sum(map(len, self.model.embedding_store))
        self.model.subsample_embedding(min(0.1, self.bank / count))
        self.model.training = False

    def distances(self, pixels: torch.Tensor) -> tuple[Map, float | None]:
        result = self.model(pixels)
        return result.anomaly_map[0, 0].numpy(), float(result.pred_score)


class Tiling:
    def __init__(self, side: int) -> None:
        self.side = side

    def windows(self, pixels: torch.Tensor) -> Iterator[Window]:
        rows, columns = (max(length, self.side) for length in pixels.shape[2:])
        for top in range(0, rows, self.side):
            for left in range(0, columns, self.side):
                y, x = min(top, rows - self.side), min(left, columns - self.side)
                yield np.s_[y : y + self.side, x : x + self.side]

    def cut(self, pixels: torch.Tensor) -> torch.Tensor:
        rows, columns = (max(self.side - length, 0) for length in pixels.shape[2:])
        whole = torch.nn.functional.pad(pixels, (0, columns, 0, rows), "replicate")
        tiles = torch.cat([whole[:, :, y, x] for y, x in self.windows(pixels)])
        return tiles.contiguous(memory_format=torch.channels_last)

    def join(self, maps: torch.Tensor, pixels: torch.Tensor) -> Map:
        whole = np.zeros([max(length, self.side) for length in pixels.shape[2:]], np.float32)
        for window, tile in zip(self.windows(pixels), maps[:, 0].numpy(), strict=True):
            whole[window] = tile
        return whole[: pixels.shape[2], : pixels.shape[3]]


class Padim:
    """It has a Gaussian for each position, so it takes tiles of one size."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.model = PadimModel(options.backbone or "resnet18.tv_in1k", n_features=100)
        self.tiling = Tiling(256)

    def fit(self, stills: list[Still]) -> None:
        self.model.training = True
        for still in stills:
            self.model(self.tiling.cut(still.pixels()))
        self.model.fit()
        self.model.training = False

    def distances(self, pixels: torch.Tensor) -> tuple[Map, float | None]:
        return self.tiling.join(self.model(self.tiling.cut(pixels)).anomaly_map, pixels), None


class Dino:
    """AnomalyDINO's method: each patch's cosine distance from the nearest clean one, in DINOv2's
    features. A frame scores the mean of its highest hundredth."""

    PATCHES, PATCH = 19, 14

    def __init__(self, options: argparse.Namespace) -> None:
        self.network = AutoModel.from_pretrained(options.backbone or "facebook/dinov2-small")
        self.model = DynamicBufferMixin()
        self.model.register_buffer("bank", torch.empty(0))
        self.tiling = Tiling(self.PATCHES * self.PATCH)
        self.patches: dict[Path, torch.Tensor] = {}

    def features(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens = self.network(self.tiling.cut(pixels)).last_hidden_state[:, 1:]
        return torch.nn.functional.normalize(tokens, dim=2)

    def fit(self, stills: list[Still]) -> None:
        for still in stills:
            if still.path not in self.patches:
                self.patches[still.path] = self.features(still.pixels()).flatten(0, 1)
        self.model.bank = torch.cat([self.patches[still.path] for still in stills])

    def distances(self, pixels: torch.Tensor) -> tuple[Map, float | None]:
        tiles = self.features(pixels)
        nearest = torch.stack([1 - (tile @ self.model.bank.T).amax(1) for tile in tiles])
        maps = torch.nn.functional.interpolate(
            nearest.view(-1, 1, self.PATCHES, self.PATCHES), self.tiling.side, mode="bilinear"
        )
        highest = nearest.flatten().topk(max(nearest.numel() // 100, 1)).values
        return self.tiling.join(maps, pixels), float(highest.mean())


Peer = PatchCore | Padim | Dino
PEERS: dict[str, type[Peer]] = {"patchcore": PatchCore, "padim": Padim, "dino": Dino}


def make_peer(options: argparse.Namespace) -> Peer:
    torch.manual_seed(0)
    peer = PEERS[options.peer](options)
    peer.model.eval().to(memory_format=torch.channels_last)
    if not isinstance(peer, Dino):
        # judge() does the same blur separably, and once across all tiles.
        peer.model.anomaly_map_generator.blur = torch.nn.Identity()
    return peer


def judge(peer: Peer, still: Still) -> tuple[Map, float]:
    distances, score = peer.distances(still.pixels())
    scores = np.zeros(still.size, np.float32)
    scores[still.cloth] = cv2.GaussianBlur(distances, (0, 0), BLUR)
    return scores, float(scores.max()) if score is None else score


def learn(options: argparse.Namespace, stills: list[Still]) -> None:
    peer = make_peer(options)
    peer.fit([still for index, still in enumerate(stills) if index % 3])
    held_out = [judge(peer, still) for still in stills[::3]]
    peer.fit(stills)
    recipe = {
        "state": peer.model.state_dict(),
        "pixel": max(float(scores.max()) for scores, _ in held_out),
        "image": max(score for _, score in held_out),
    }
    torch.save(recipe, options.output)


def write_result(
    out: Path, still: Still, scores: Map, score: float, limits: dict[str, float]
) -> dict[str, Any]:
    scores, score = scores / limits["pixel"], score / limits["image"]
    mask = (scores >= min(1, scores.max())) & (score > 1)
    for kind, picture in (
        ("maps", (65535 * scores / (1 + scores)).astype(np.uint16)),
        ("masks", mask.astype(np.uint8) * 255),
    ):
        (out / kind).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(out / kind / f"{still.path.stem}.png"), picture)
    defects = [
        {"x": x.start, "y": y.start, "width": x.stop - x.start, "height": y.stop - y.start}
        for y, x in ndimage.find_objects(ndimage.label(mask)[0])
    ]
    return {"file": str(still.path), "inspected": True, "score": score, "defects": defects}


def run(options: argparse.Namespace, stills: list[Still]) -> None:
    peer = make_peer(options)
    if options.recipe:
        limits = torch.load(options.recipe)
        peer.model.load_state_dict(limits["state"])
        results = [(still, *judge(peer, still)) for still in stills]
    else:
        results = []
        for half in (0, 1):
            peer.fit(stills[1 - half :: 2])
            results += [(still, *judge(peer, still)) for still in stills[half::2]]
        sample = np.concatenate([scores[s.cloth].ravel()[::97] for s, scores, _ in results])
        middle = np.median(sample)
        limit = float(middle + 6 * np.median(np.abs(sample - middle)))
        limits = {"pixel": limit, "image": limit}
        results = [(still, scores, float(scores.max())) for still, scores, _ in results]

    lines = [
        json.dumps({"frame": frame, **write_result(options.output, *result, limits)})
        for frame, result in enumerate(results)
    ]
    (options.output / "frames.jsonl").write_text("\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("command", choices=["learn", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--recipe", type=Path)
    parser.add_argument("--maps", action="store_true", help="always on")
    parser.add_argument("--backbone", help="a model's name, instead of the peer's usual one")
    parser.add_argument("--bank", type=int, default=2000, help="PatchCore's patches (%(default)s)")
    parser.add_argument("--program", default="fabric-inspect", help="finds the cloth")
    options = parser.parse_args()
    with torch.no_grad():
        command = learn if options.command == "learn" else run
        command(options, find_cloth(options.program, options.folder))


if __name__ == "__main__":
    main()
