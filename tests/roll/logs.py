"""Writes logs of made-up rolls, in the form that docs/rolls.md gives."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FIXTURE = Path(__file__).parent / "fixtures/roll-v1.jsonl"
PICTURES = [
    record["picture"]
    for record in map(json.loads, FIXTURE.read_text().splitlines())
    if record.get("picture")
]
HOSTILE_NAMES = [
    "<script>",
    "=1+1",
    '</script><img src=x onerror="document.write(1)">',
    "<!--<script>",
    '@@data@@ "é",\n',
]

Record = dict[str, Any]


def defect(x: float, y: float, width: float = 5, length: float = 5, **more: Any) -> Record:
    box = {"x": x, "y": y, "width": width, "length": length}
    return {"record": "defect", "kind": "spot", "score": 2, **box, **more}


def gap(start: float, end: float, exact: bool = True, reason: str = "dropped") -> Record:
    return {"record": "uninspected", "from": start, "to": end, "reason": reason, "exact": exact}


def write_log(path: Path, records: Iterable[Record], length: float = 10_000, **roll: Any) -> Path:
    """A roll 1,000 pixels wide, at 1 mm a pixel."""
    camera = {"mm_across": 1, "mm_along": 1, "camera_offset": 0, "camera_lead": 0}
    head = {"record": "roll", "version": 1, "name": "R1", "time": "2025-03-04T05:06:07+01:00"}
    end = {"record": "roll-end", "position": 0, "from": 0, "to": length, "left": 0, "right": 1000}
    with path.open("w") as log:
        for n, record in enumerate([head | camera | roll, *records, end]):
            if record["record"] == "defect":
                record = {"id": n, "picture": PICTURES[n % len(PICTURES)], **record}
            print(json.dumps({"n": n, **record}), file=log)
    return path
