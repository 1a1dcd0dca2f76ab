from pathlib import Path

import pytest
from tools import CLOTH, HEIGHT, MODE, WITH_FLAW, inspect, launch


@pytest.fixture(scope="session")
def cloth(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Holds clean/0.png to 7.png, fresh.png and flawed.png, all of one article."""
    folder = tmp_path_factory.mktemp("cloth")
    (folder / "clean").mkdir()
    source = f"{CLOTH} flaw-spacing=0 speed={HEIGHT}"
    launch(
        f"{source} num-buffers=9 ! {MODE} ! pngenc ! multifilesink location={folder}/clean/%d.png"
    )
    (folder / "clean/8.png").rename(folder / "fresh.png")
    source += f" {WITH_FLAW} num-buffers=1"
    launch(f"{source} ! {MODE} ! pngenc ! filesink location={folder}/flawed.png")
    return folder


@pytest.fixture(scope="session")
def recipe(cloth: Path) -> Path:
    inspect("learn", cloth / "clean", "-o", cloth / "recipe")
    return cloth / "recipe"


@pytest.fixture(scope="session")
def video(cloth: Path) -> Path:
    """Twelve frames with sound, through which one flaw moves."""
    launch(
        f"{CLOTH} flaw-spacing=0 speed=8 {WITH_FLAW} num-buffers=12 ! {MODE}"
        f" ! matroskamux name=mux ! filesink location={cloth}/roll.mkv"
        " audiotestsrc num-buffers=20 ! audioconvert ! vorbisenc ! mux."
    )
    return cloth / "roll.mkv"


@pytest.fixture
def out(tmp_path: Path) -> Path:
    return tmp_path / "out"
