"""Our ICA beside scikit-learn, python-picard and MNE, on triples of real cloth mixed by W3."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from binding import W3, Array, Engine, arguments, defect_crop, index, standardise, timed
from mne.preprocessing import infomax
from picard import picard
from sklearn.decomposition import FastICA

SETS = ["aitex-01", "aitex-03", "hku-dot", "hku-star", "hsst-stains", "tilda-c1r1"]


def scikit_learn(mixtures: Array) -> Array:
    return np.asarray(FastICA(random_state=0).fit(mixtures.T).components_)


def python_picard(mixtures: Array, ortho: bool, extended: bool) -> Array:
    whitening, unmixing, _ = picard(mixtures, ortho=ortho, extended=extended, random_state=0)
    return np.asarray(unmixing @ whitening)


def mne(mixtures: Array, extended: bool) -> Array:
    variances, directions = np.linalg.eigh(np.cov(mixtures))
    whitening = (directions / np.sqrt(variances)).T
    white = whitening @ (mixtures - mixtures.mean(axis=1, keepdims=True))
    return np.asarray(infomax(white.T, extended=extended, rng=0, verbose="error") @ whitening)


# Each peer runs with its own defaults.
PEERS: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("fastica", "scikit-learn", scikit_learn),
    ("fastica", "Picard-O", partial(python_picard, ortho=True, extended=True)),
    ("infomax", "MNE", partial(mne, extended=False)),
    ("infomax", "Picard", partial(python_picard, ortho=False, extended=False)),
    ("extended-infomax", "MNE", partial(mne, extended=True)),
    ("extended-infomax", "Picard", partial(python_picard, ortho=False, extended=True)),
    ("natural-gradient", "Picard", partial(python_picard, ortho=False, extended=True)),
]


def triples(data: Path, count: int, seed: int) -> list[Array]:
    """Mixtures of three defective cloths, each from another set."""
    random = np.random.default_rng(seed)
    sets = [
        [path for path in sorted(folder.glob("*/*.png")) if path.parent.name != "good"]
        for folder in [data / name / "test" for name in SETS]
    ]
    mixtures = []
    for _ in range(count):
        chosen = random.choice(len(sets), 3, replace=False)
        crops = [defect_crop(sets[i][random.integers(len(sets[i]))]) for i in chosen]
        mixtures.append(W3 @ standardise(np.array(crops)))
    return mixtures


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--triples", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", type=int, nargs="+", default=range(len(PEERS)), help="from 0")
    options = parser.parse_args()
    engine = Engine(options.build)
    mixtures = triples(options.data, options.triples, options.seed)
    warnings.simplefilter("ignore")

    print("| Algorithm | Peer | Our index | Peer's | Our ms | Peer's | Times faster | Converged |")
    print("|---|---|---|---|---|---|---|---|")
    for algorithm, name, peer in [PEERS[row] for row in options.rows]:
        rows, converged = [], 0
        for x in mixtures:
            ours, our_time = timed(partial(engine.solve, x, algorithm), 3)
            theirs, their_time = timed(partial(peer, x), 3 if name == "scikit-learn" else 1)
            indices = [index(unmixing, x, W3) for unmixing in (ours.unmixing.array(), theirs)]
            rows.append([*indices, our_time, their_time])
            converged += ours.converged
        our_index, their_index, our_time, their_time = np.median(rows, axis=0)
        print(
            f"| {algorithm} | {name} | {our_index:.5f} | {their_index:.5f} | {our_time:.2f} "
            f"| {their_time:.1f} | {their_time / our_time:.1f} | {converged}/{len(mixtures)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
