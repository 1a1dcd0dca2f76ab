"""A Mosquitto broker on loopback, and what is published to it."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tools import background, wait_until


@contextmanager
def broker(folder: Path, port: int) -> Iterator[Path]:
    """Gives the file in which a subscriber writes each message."""
    settings, log, heard = folder / "broker.conf", folder / "broker.log", folder / "heard"
    settings.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_type all\n")
    subscriber = ["mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "#", "-v", "-q", "1"]
    with background("/usr/sbin/mosquitto", "-c", settings, stderr=log.open("w")):
        wait_until(lambda: " running" in log.read_text())
        with background(*subscriber, stdout=heard.open("w"), stderr=subprocess.DEVNULL):
            wait_until(lambda: "SUBACK" in log.read_text())
            yield heard


def messages(heard: Path, topic: str) -> list[Any]:
    pairs = (line.split(" ", 1) for line in heard.read_text().split("\n")[:-1])
    return [json.loads(text) if text[0] == "{" else text for name, text in pairs if name == topic]
