"""A running station, and the means to ask it things."""

import http.client
import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools import CLOTH, MODE, background, run, wait_until

CLEAN = f"{CLOTH} flaw-spacing=0 speed=32 is-live=true"


def camera(*settings: str) -> str:
    """It waits for a slow machine, where a live one would drop the frames that a test looks for."""
    source = f"{CLEAN} is-live=false {' '.join(settings)}"
    return f"--camera={source} ! {MODE} ! identity sleep-time=40000"


@dataclass
class Station:
    process: subprocess.Popen[str]
    port: int
    modbus_port: int

    def ask(self, method: str, path: str, body: Any = None, **headers: str) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        names = {name.replace("_", "-"): value for name, value in headers.items()}
        usual = {"Content-Type": "application/json"} if method == "POST" else {}
        connection.request(method, path, body, usual | names)
        response = connection.getresponse()
        return response.status, response.read()

    def get(self, path: str, status: int = 200) -> Any:
        code, body = self.ask("GET", f"/api/{path}")
        assert code == status, body
        return json.loads(body)

    def post(self, path: str, status: int = 200, **values: Any) -> Any:
        code, body = self.ask("POST", f"/api/{path}", json.dumps(values))
        assert code == status, body
        return json.loads(body)

    def until(self, condition: Any) -> Any:
        """The first status that meets the condition."""
        seen = []
        wait_until(lambda: condition((seen.append(self.get("status")) or seen)[-1]))
        return seen[-1]

    def learn(self, name: str, **values: Any) -> Any:
        self.post("articles", name=name, frames=8, **values)
        return self.learnt(name)

    def learnt(self, name: str) -> Any:
        status = self.until(lambda status: status["learning"]["state"] != "learning")
        assert status["learning"]["error"] is None
        return next(article for article in self.get("articles") if article["name"] == name)

    def modbus(self, table: int, address: int, *values: int, count: int = 1) -> list[int]:
        """By mbpoll. Its tables are 0 for coils, 1 for inputs, 3 and 4 for registers."""
        command = [
            "mbpoll",
            "-1",
            "-0",
            "-o",
            10,
            "-p",
            self.modbus_port,
            "-t",
            table,
            "-r",
            address,
        ]
        said = run(*command, *([] if values else ["-c", count]), "127.0.0.1", *values).stdout
        return [int(value) for value in re.findall(r"^\[\d+\]:\s+(\d+)", said, re.M)]

    def may_run(self) -> bool:
        return self.modbus(1, 0) == [1]


@contextmanager
def station(folder: Path, *options: object, **how: Any) -> Iterator[Station]:
    """Unless a test has ended it, it must end cleanly when told to."""
    ports = ["--listen=127.0.0.1:0", "--modbus=127.0.0.1:0"]
    command = ["fabric-inspect", "station", folder, *ports, *options]
    with background(*command, stdout=subprocess.PIPE, **how) as process:
        assert process.stdout
        modbus, page = (int(re.findall(r":(\d+)", process.stdout.readline())[0]) for _ in ports)
        yield Station(process, page, modbus)
        if process.poll() is None:
            process.terminate()
            assert process.wait(120) == 0
