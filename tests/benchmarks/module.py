"""Prints the Python module's pixels a second on a stream of raw grey frames.

usage: module.py FOLDER WIDTH HEIGHT FRAMES
"""

import sys
import time
from pathlib import Path

import fabricinspect
import numpy as np

width, height, count = map(int, sys.argv[2:])
paths = sorted(Path(sys.argv[1]).glob("*.raw"), key=lambda path: int(path.stem))
frames = [np.fromfile(path, np.uint8).reshape(height, width) for path in paths]
inspector = fabricinspect.Inspector(stream=True)

inspector.inspect(frames[0])
start = time.perf_counter()
for number in range(1, count):
    _ = inspector.inspect(frames[number % len(frames)]).defects
print((count - 1) * width * height / (time.perf_counter() - start))
