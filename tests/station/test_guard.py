"""What the station refuses."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from rig import Station, camera, station
from tools import run


@pytest.fixture(scope="module")
def line(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Station]:
    with station(tmp_path_factory.mktemp("station"), camera(), "--no-annotation") as running:
        yield running
        assert [roll["id"] for roll in running.get("rolls")] == [1]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "mill.example"},
        {"Host": "127.0.0.1.mill.example"},
        {"Origin": "http://mill.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
    ids=str,
)
def test_other_sites_neither_read_nor_change(line: Station, header: dict[str, str]) -> None:
    assert line.ask("GET", "/api/rolls", **header)[0] == 403
    assert line.ask("POST", "/api/rolls", "{}", **header)[0] == 403


def test_malformed_requests(line: Station) -> None:
    assert line.ask("POST", "/api/rolls", "{}", Content_Type="text/plain")[0] == 415
    for body in (
        "",
        "{",
        "[]",
        '{"name": 7}',
        '{"name": "a\\u0000"}',
        b'{"name": "\xff"}',
        "[" * 9999,
    ):
        assert line.ask("POST", "/api/rolls", body)[0] == 400
    assert line.ask("DELETE", "/api/rolls/1")[0] == line.ask("GET", "/api/acknowledge")[0] == 405
    for path in (
        "/station.db",
        "/api/rolls/1/frames.jsonl",
        "/api/rolls/" + "9" * 30,
        "/api/cameras/2/small.jpg",
    ):
        assert line.ask("GET", path)[0] == 404
    assert line.ask("GET", "/api/rolls?name=%ff")[0] == 400
    assert line.ask("GET", "/../token")[0] in (400, 404)


@pytest.mark.parametrize(
    ("header", "status"),
    [("Content-Length: 9000000000", b"413"), ("Transfer-Encoding: chunked", b"411")],
)
def test_a_long_body_is_refused_before_it_is_sent(
    line: Station, header: str, status: bytes
) -> None:
    with socket.create_connection(("127.0.0.1", line.port), timeout=30) as client:
        head = "POST /api/rolls HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Content-Type: application/json\r\n{header}"
        client.sendall(f"{head}\r\n\r\n".encode())
        assert client.recv(12).endswith(status)


def test_clients_that_stall_or_leave_hold_nothing_up(line: Station) -> None:
    with (
        socket.create_connection(("127.0.0.1", line.port)) as page,
        socket.create_connection(("127.0.0.1", line.modbus_port)) as plc,
        socket.create_connection(("127.0.0.1", line.modbus_port), timeout=30) as browser,
    ):
        page.sendall(b"GET /api/sta")
        plc.sendall(b"\0\1\0")
        browser.sendall(b"POST / HTTP/1.1\r\n\r\n")
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", line.port)) as gone:
                gone.sendall(b"GET /api/rolls/1/roll.html HTTP/1.1\r\nHost: localhost\r\n\r\n")
        line.until(lambda status: status["inspecting"] and line.may_run())


INSIDE = """
import pathlib, sys, rig
folder = pathlib.Path(sys.argv[1])
for _ in "first", "again":
    with rig.station(folder, rig.camera(), "--listen=0.0.0.0:0") as line:
        token = globals().setdefault("token", (folder / "token").read_text())
        assert line.ask("GET", "/")[0] == line.ask("POST", "/api/rolls", "{}")[0] == 401
        assert line.ask("GET", "/api/status", Authorization="Bearer x")[0] == 401
        assert line.ask("GET", "/api/status", Authorization=f"Bearer {token}")[0] == 200
        assert line.ask("GET", f"/?token={token}")[0] == 303
        assert line.ask("GET", "/", Cookie=f"a=b; fabricinspect-token={token}")[0] == 200
        assert line.ask("GET", "/", Authorization=f"Bearer {token}", Host="mill.example")[0] == 403
"""


def test_another_address_needs_the_token(tmp_path: Path) -> None:
    """In a network namespace where every address is loopback's."""
    unshare = ["unshare", "--net", "--map-root-user"]
    if subprocess.run([*unshare, "true"], check=False).returncode != 0:
        pytest.skip("this user may not make a network namespace")
    isolated = [*unshare, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    run(*isolated, sys.executable, "-c", INSIDE, tmp_path, cwd=Path(__file__).parent)
    assert (tmp_path / "token").stat().st_mode & 0o077 == 0
