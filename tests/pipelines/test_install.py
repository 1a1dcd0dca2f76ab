"""Installed from a clone into a prefix, the project works with the clone gone."""

import shutil
from pathlib import Path

import pytest
from tools import ROOT, finds_flaw, frames, run


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git clone")
def test_installed_without_the_clone(video: Path, tmp_path: Path) -> None:
    clone, prefix = tmp_path / "clone", tmp_path / "a prefix"
    run("git", "clone", "--quiet", ROOT, clone)
    run("meson", "setup", "build", "--prefix", prefix, "-Dtests=disabled", cwd=clone)
    run("meson", "install", "-C", "build", cwd=clone)
    shutil.rmtree(clone)

    bare = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    run(prefix / "bin/fabric-inspect", "run", video, "-o", tmp_path / "program", env=bare)
    run(prefix / "share/fabricinspect/file.sh", "-o", tmp_path / "script", video, env=bare)

    (plugin,) = prefix.rglob("gstreamer-1.0/libgstfabricinspect.so")
    line = f"filesrc location={video} ! decodebin ! fabricinspect log=launch.jsonl ! fakesink"
    run(
        "gst-launch-1.0",
        *line.split(),
        env={**bare, "GST_PLUGIN_PATH": str(plugin.parent)},
        cwd=tmp_path,
    )

    for log in (
        tmp_path / "program",
        *tmp_path.glob("script/*/*.jsonl"),
        tmp_path / "launch.jsonl",
    ):
        assert finds_flaw(frames(log)[0])
    assert (prefix / "share/man/man1/fabric-inspect.1").exists()
