"""The engine's ICA through ctypes, and what the ICA benchmarks share."""

import argparse
import ctypes
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[np.float64]
Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parents[3]
MOST = 16
SIDE = 256
ALGORITHMS = ["fastica", "infomax", "extended-infomax", "natural-gradient"]

# The paper's mixing matrices.
W1 = np.array([[0.8654, 0.5227, 0.2278], [0.6126, 0.4795, 0.4981], [0.9900, 0.8013, 0.9009]])
W2 = np.array([[0.7922, 0.0357, 0.6787], [0.9594, 0.8491, 0.7577], [0.6557, 0.9340, 0.7431]])
W3 = np.array([[0.8143, 0.3500, 0.6160], [0.2435, 0.1966, 0.4733], [0.9293, 0.2511, 0.3517]])


class Settings(ctypes.Structure):
    _fields_ = (
        ("algorithm", ctypes.c_int),
        ("nonlinearity", ctypes.c_int),
        ("deflation", ctypes.c_int),
        ("components", ctypes.c_int),
        ("max_iterations", ctypes.c_int),
        ("tolerance", ctypes.c_double),
        ("step", ctypes.c_double),
        ("seed", ctypes.c_uint32),
    )


class Matrix(ctypes.Structure):
    _fields_ = (
        ("rows", ctypes.c_int),
        ("columns", ctypes.c_int),
        ("at", ctypes.c_double * MOST * MOST),
    )

    def array(self) -> Array:
        return np.array(self.at)[: self.rows, : self.columns]


class Signals(ctypes.Structure):
    _fields_ = (
        ("count", ctypes.c_int),
        ("length", ctypes.c_int),
        ("at", ctypes.c_void_p * MOST),
        ("rounding", ctypes.c_double * MOST),
    )


class Solution(ctypes.Structure):
    _fields_ = (
        ("unmixing", Matrix),
        ("means", ctypes.c_double * MOST),
        ("kurtosis", ctypes.c_double * MOST),
        ("gaussian", ctypes.c_uint32),
        ("iterations", ctypes.c_int),
        ("converged", ctypes.c_int),
    )


class Engine:
    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "engine" / "libfabricinspect.so"))
        self.library.fab_ica_new.restype = ctypes.c_void_p
        self.library.fab_ica_defaults.restype = Settings
        self.ica = ctypes.c_void_p(self.library.fab_ica_new())

    def solve(self, mixtures: Array, algorithm: str, **options: float) -> Solution:
        """Everything from the raw mixtures on: narrowing to floats, centring and whitening too."""
        settings = self.library.fab_ica_defaults()
        settings.algorithm = ALGORITHMS.index(algorithm)
        for name, value in options.items():
            setattr(settings, name, value)
        rows = np.ascontiguousarray(mixtures, np.float32)
        signals = Signals(*rows.shape)
        for i, row in enumerate(rows):
            signals.at[i] = row.ctypes.data
        solution = Solution()
        self.library.fab_ica_solve(
            self.ica, ctypes.byref(signals), ctypes.byref(settings), None, ctypes.byref(solution)
        )
        return solution


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--data", type=Path, required=True, help="the labelled sets of cloth")
    return parser


def grey(path: Path) -> Array:
    return np.asarray(Image.open(path).convert("L"), np.float64)


def standardise(sources: Array) -> Array:
    centred: Array = sources - sources.mean(axis=1, keepdims=True)
    return centred / np.std(centred, axis=1, keepdims=True)


def defect_crop(path: Path) -> Array:
    """The 256x256 pixels about the labelled defect of a test image."""
    image = grey(path)
    mask = grey(path.parents[2] / "ground_truth" / path.parent.name / f"{path.stem}_mask.png") > 0
    centre = np.median(np.argwhere(mask), axis=0) if mask.any() else np.array(image.shape) / 2
    top, left = np.clip(centre.astype(int) - SIDE // 2, 0, np.array(image.shape) - SIDE)
    return image[top : top + SIDE, left : left + SIDE].ravel()


def index(unmixing: Array, mixtures: Array, mixing: Array) -> float:
    """Amari's index, worked out apart from the engine, with components of unit variance."""
    g = np.abs(unmixing @ mixing) / np.std(unmixing @ mixtures, axis=1, keepdims=True)
    crosstalk = sum((g.sum(axis) / g.max(axis) - 1).sum() for axis in (0, 1))
    return float(crosstalk / (len(g) * (len(g) - 1)))


def timed(run: Callable[[], Result], repeats: int) -> tuple[Result, float]:
    """The result, and the best time in milliseconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run()
        times.append(1000 * (time.perf_counter() - start))
    return result, min(times)
