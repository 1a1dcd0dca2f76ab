"""The ICA paper's three experiments, with its mixing matrices, by all four algorithms."""

from functools import partial
from pathlib import Path

import numpy as np
from binding import (
    ALGORITHMS,
    W1,
    W2,
    W3,
    Array,
    Engine,
    arguments,
    defect_crop,
    index,
    standardise,
    timed,
)
from scipy.optimize import brentq
from scipy.stats import gennorm, kurtosis
from skimage import data, transform

PAPER_KURTOSES = [-0.3738, -0.0096, 2.5145]
FIXED_STEP = 0.1


def signals(length: int = 65536) -> Array:
    """Shuffled quantiles of generalised normal laws, shaped to have the paper's kurtoses."""
    shares = (np.arange(length) + 0.5) / length
    random = np.random.default_rng(0)

    def miss(shape: float, wanted: float) -> float:
        return float(kurtosis(gennorm.ppf(shares, shape))) - wanted

    shapes = [brentq(miss, 0.8, 4, args=(wanted,), xtol=1e-5) for wanted in PAPER_KURTOSES]
    return np.array([random.permutation(gennorm.ppf(shares, shape)) for shape in shapes])


def natural_images() -> Array:
    images = [data.camera(), data.astronaut().mean(axis=2), data.coffee().mean(axis=2)]
    return np.array([transform.resize(image, (256, 256)).ravel() for image in images])


def fabrics(folder: Path) -> Array:
    """The nearest that the data has to the paper's coarse pick, cracked end and gout."""
    kinds = ["hku-star/test/thick_bar", "hku-dot/test/broken_end", "aitex-01/test/nep"]
    return np.array([defect_crop(min((folder / kind).glob("*.png"))) for kind in kinds])


def kurtoses(rows: Array) -> str:
    return ", ".join(f"{value:.2f}" for value in sorted(kurtosis(rows, axis=1)))


def experiment(engine: Engine, title: str, sources: Array, mixing: Array) -> None:
    mixtures = mixing @ standardise(sources)
    print(f"\n{title}; the sources' kurtoses are {kurtoses(sources)}.\n")
    print("| Algorithm | Index | Kurtoses | ms | Iterations | Fixed step: ms | Iterations |")
    print("|---|---|---|---|---|---|---|")
    for algorithm in ALGORITHMS:
        costs = []
        for step in [FIXED_STEP, 0]:
            solve = partial(engine.solve, mixtures, algorithm, step=step, max_iterations=5000)
            solution, time = timed(solve, 5)
            costs.append(f"{time:.2f} | {solution.iterations}{'' if solution.converged else '+'}")
        unmixing = solution.unmixing.array()
        print(
            f"| {algorithm} | {index(unmixing, mixtures, mixing):.4f} "
            f"| {kurtoses(unmixing @ mixtures)} | {costs[1]} "
            f"| {'- | -' if algorithm == 'fastica' else costs[0]} |"
        )


def main() -> None:
    options = arguments(__doc__).parse_args()
    engine = Engine(options.build)
    experiment(engine, "Signals mixed by W1", signals(), W1)
    experiment(engine, "Natural images mixed by W2", natural_images(), W2)
    experiment(engine, "Defective fabrics mixed by W3", fabrics(options.data), W3)


if __name__ == "__main__":
    main()
