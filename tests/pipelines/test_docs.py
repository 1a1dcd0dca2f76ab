"""Runs the manual's commands, and holds it against the program's own help.

A page's blocks fenced as `sh` run in order in one empty folder, if they start the program or
gst-launch. A block that needs a camera, a display or the user's own files is fenced as `shell`.
"""

import re
from pathlib import Path

import pytest
from tools import ROOT, inspect, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = ["learn", "recipe", "run", "report", "separate", "train", "eval", "check", "station"]


def runnable_blocks(page: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    return [
        block for block in blocks if re.search(r"^(gst-launch-1\.0|fabric-inspect) ", block, re.M)
    ]


def options_of(command: str) -> set[str]:
    return set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", inspect(command, "--help").stdout, re.M))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if runnable_blocks(page)], ids=lambda page: page.name
)
def test_commands_run(page: Path, tmp_path: Path) -> None:
    for block in runnable_blocks(page):
        assert not re.search(r"aravis|rtsp|v4l2|pylon|vmb", block), "a camera's block is `shell`"
        run("bash", "-euo", "pipefail", "-c", block, cwd=tmp_path, timeout=300)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    for target in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("command", COMMANDS)
def test_man_page_has_every_option(command: str) -> None:
    manual = (ROOT / "gst-plugin/packaging/fabric-inspect.1").read_text().replace("\\-", "-")
    assert options_of(command) - {"--help"} <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("r", {"recipe", "run", "report"}), ("run --ma", {"--maps", "--max-recording"})],
)
def test_completion(typed: str, offered: set[str]) -> None:
    script = """. "$1"; COMP_WORDS=(fabric-inspect $2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _fabric_inspect fabric-inspect "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    completion = ROOT / "gst-plugin/packaging/fabric-inspect.bash"
    assert set(run("bash", "-c", script, "bash", completion, typed).stdout.split()) == offered
