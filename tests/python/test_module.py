"""The Python module, held against the program."""

import gc
import json
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fabricinspect as fi
import numpy as np
import pytest
from PIL import Image
from tools import CLOTH, MODE, frames, inspect, run

HOLE = np.s_[100:116, 140:160]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    source = f"{CLOTH} flaw-spacing=0 speed=256 num-buffers=9 ! {MODE} ! pngenc".split()
    run("gst-launch-1.0", "-q", *source, "!", "multifilesink", f"location={folder}/%d.png")
    return folder


@pytest.fixture(scope="module")
def clean(folder):
    return [np.array(Image.open(path)) for path in sorted(folder.iterdir())]


@pytest.fixture(scope="module")
def recipe(clean):
    return fi.learn(frame for frame in clean)


@pytest.fixture(scope="module")
def holed(clean):
    frame = clean[3].copy()
    frame[HOLE] = 15
    return frame


def found(result):
    return result.score, result.defects


def test_it_is_the_program(folder: Path, recipe, holed, tmp_path: Path) -> None:
    ours, theirs, out = tmp_path / "ours", tmp_path / "theirs", tmp_path / "out"
    recipe.save(ours)
    inspect("learn", folder, "-o", theirs)
    assert ours.read_bytes() == theirs.read_bytes()
    assert recipe.facts.items() >= {"frames": 9}.items()
    assert json.loads(inspect("recipe", ours, "--json").stdout)["frames"] == 9

    Image.fromarray(holed).save(tmp_path / "a.png")
    inspect("run", tmp_path / "a.png", "-r", ours, "-s", 1.5, "--maps", "-o", out)
    result = fi.Inspector(fi.Recipe.load(theirs), sensitivity=1.5).inspect(holed)
    (line,) = frames(out)
    assert result.inspected and not result.clean and result.reason is None
    assert result.score == pytest.approx(line["score"], rel=1e-5)
    for defect, logged in zip(result.defects, line["defects"], strict=True):
        assert {name: getattr(defect, name) for name in logged} == pytest.approx(logged, rel=1e-5)
    assert result.mask[HOLE].mean() > 0.9
    assert np.array_equal(result.mask, np.array(Image.open(out / "masks/a.png")) > 0)
    scores = np.array(Image.open(out / "maps/a.png")) / 65535
    assert np.allclose(result.saliency / (1 + result.saliency), scores, atol=1e-4)


LAYOUTS = {
    "padded": lambda a: np.pad(a, [(3, 3), (5, 6)] + [(0, 0)] * (a.ndim - 2))[3:-3, 5:-6],
    "upside down": lambda a: a[::-1].copy()[::-1],
    "mirrored": lambda a: a[:, ::-1].copy()[:, ::-1],
    "last axis reversed": lambda a: a[..., ::-1].copy()[..., ::-1],
    "every other column": lambda a: np.repeat(a, 2, axis=1)[:, ::2],
    "by columns": np.asfortranarray,
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "with one more channel": lambda a: np.dstack([a, a[..., 0]]) if a.ndim == 3 else a[..., None],
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
@pytest.mark.parametrize("colour", [False, True])
def test_layout_changes_nothing(holed, layout: str, depth, colour: bool) -> None:
    frame = np.dstack([holed, holed // 2, holed // 3]) if colour else holed
    frame = frame.astype(depth) << (4 if depth is np.uint16 else 0)
    inspector = fi.Inspector()
    plain, other = inspector.inspect(frame), inspector.inspect(LAYOUTS[layout](frame))

    assert plain.mask[HOLE].any() and found(other) == found(plain)
    assert np.array_equal(other.annotate(LAYOUTS[layout](frame)), plain.annotate(frame))


def test_annotation_is_a_coloured_copy(recipe, holed) -> None:
    before = holed.copy()
    result = fi.Inspector(recipe).inspect(holed)
    picture = result.annotate(holed)

    assert np.array_equal(holed, before) and np.array_equal(picture[200:, :, 1], holed[200:])
    assert (picture[90:126, 130:170, 0] > picture[90:126, 130:170, 2]).sum() > 50
    with pytest.raises(ValueError, match="not 100x"):
        result.annotate(holed[:, :100])


def test_what_was_not_seen_is_not_clean(recipe, clean) -> None:
    inspector = fi.Inspector(recipe)
    dark, torn = inspector.inspect(np.zeros_like(clean[0])), clean[0].copy()
    torn[100:140] = 0

    assert inspector.inspect(clean[0]).clean
    assert (dark.inspected, dark.clean, dark.score, dark.reason) == (False, False, None, "too-dark")
    assert not dark.mask.any() and not dark.saliency.any() and "too-dark" in repr(dark)
    assert [reason for reason, _ in inspector.inspect(torn).doubts] == ["lost-rows"]


def test_only_a_stream_has_a_past(clean, holed) -> None:
    stills, stream = fi.Inspector(), fi.Inspector(stream=True)
    for frame in clean * 2:
        assert stream.inspect(frame).clean and stills.inspect(frame).clean

    assert found(stills.inspect(holed)) == found(fi.Inspector().inspect(holed))
    assert not np.array_equal(stream.inspect(holed).saliency, stills.inspect(holed).saliency)


def test_settings(recipe, holed) -> None:
    assert not fi.Inspector(recipe, min_size=60).inspect(holed).defects
    aside = fi.Inspector(region=(0, 128, 0, 0)).inspect(holed)
    assert aside.clean and aside.cloth[1] == 128


def test_learning_names_what_it_leaves_out(recipe, clean, holed) -> None:
    with pytest.warns(UserWarning, match=r"frame 0: .*dark.*\n.*frame 1: a flaw"):
        fi.learn([np.zeros_like(holed), holed, *clean[4:], *clean[:3]])
    assert fi.learn(clean[:2], extend=recipe).facts["frames"] == 11


def test_results_outlive_their_makers(clean, holed) -> None:
    inspector = fi.Inspector(fi.learn(clean))
    first, kept = inspector.inspect(holed).saliency, inspector.inspect(holed)
    inspector.inspect(clean[0])
    del inspector
    gc.collect()
    assert np.array_equal(kept.saliency, first)


def test_threads_may_share_an_inspector(recipe, clean, holed) -> None:
    inspector, batch = fi.Inspector(recipe), [*clean, holed] * 3
    with ThreadPoolExecutor(4) as pool:
        together = list(map(found, pool.map(inspector.inspect, batch)))
    assert together == [found(inspector.inspect(frame)) for frame in batch]


def test_other_threads_run_meanwhile(holed) -> None:
    """With no forced switches, only a released lock lets the other thread in."""
    inspector, go, ran = fi.Inspector(), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        assert any(inspector.inspect(holed) and ran for _ in range(500))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_forked_process_goes_on(recipe, holed) -> None:
    inspector = fi.Inspector(recipe, threads=2)
    expected, context = found(inspector.inspect(holed)), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(
        target=lambda: results.put(found(inspector.inspect(holed))), daemon=True
    )
    child.start()
    assert results.get(timeout=60) == expected


@pytest.mark.parametrize(
    ("call", "error", "named"),
    [
        (lambda: fi.Inspector().inspect(np.zeros((64, 64), np.float32)), TypeError, "float32"),
        (lambda: fi.Inspector().inspect(None), TypeError, "object"),
        (lambda: fi.Inspector().inspect(np.zeros((3, 64, 64), np.uint8)), ValueError, "3, 64, 64"),
        (lambda: fi.Inspector().inspect(np.zeros((0, 64), np.uint8)), ValueError, "0, 64"),
        (lambda: fi.Inspector().inspect(np.zeros((1, 40000), np.uint8)), ValueError, "too large"),
        (lambda: fi.Inspector("denim.recipe"), TypeError, "Recipe.load"),
        (lambda: fi.Inspector(sensitivity=float("nan")), ValueError, "sensitivity"),
        (lambda: fi.Inspector(region=(0, -1, 5, 5)), ValueError, "-1"),
        (lambda: fi.learn([]), ValueError, "frames"),
        (lambda: fi.learn(1 // 0 for _ in "x"), ZeroDivisionError, "zero"),
        (lambda: fi.Recipe.load("no.recipe"), FileNotFoundError, "no.recipe"),
        (lambda: fi.Recipe.load(__file__), ValueError, "recipe"),
        (lambda: fi.Recipe(), TypeError, "Recipe"),
        (lambda: fi.separate(np.zeros((3, 500))), ValueError, "3, 500"),
        (lambda: fi.separate(np.full((500, 3), np.nan)), ValueError, "NaN"),
        (lambda: fi.separate(np.ones((500, 3), complex)), TypeError, "complex"),
        (lambda: fi.separate(np.eye(9, 2), 3), ValueError, "n_components"),
        (lambda: fi.separate(np.eye(9, 2), algorithm="jade"), ValueError, "jade"),
    ],
)
def test_mistakes_are_named(call, error, named: str) -> None:
    with pytest.raises(error, match=named):
        call()


@pytest.mark.parametrize(
    "algorithm", ["fastica", "infomax", "extended-infomax", "natural-gradient"]
)
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1, 1e9)])
def test_separate_finds_the_sources(algorithm: str, scale: float, offset: float) -> None:
    random = np.random.default_rng(1)
    sources = random.laplace(size=(20000, 3))
    mixed = sources @ random.uniform(0.2, 1, (3, 4)) * scale + offset
    result = fi.separate(mixed, algorithm=algorithm)

    assert result.converged and result.sources.shape == (20000, 3)
    assert np.abs(np.corrcoef(sources.T, result.sources.T)[:3, 3:]).max(axis=1).min() > 0.99
    assert np.allclose(result.sources.std(axis=0), 1, atol=0.01)
    assert np.allclose(result.sources @ result.mixing.T, mixed - result.mean, atol=0.01 * scale)


def test_separate_takes_a_picture(clean) -> None:
    picture = np.dstack(clean[:3])
    assert fi.separate(picture, 2).sources.shape == (*picture.shape[:2], 2)
    with pytest.warns(UserWarning, match="not converged"):
        fi.separate(np.random.default_rng(1).laplace(size=(900, 3)) @ np.tri(3), max_iter=1, tol=0)
