#!/usr/bin/python3
"""Saves a picture of each defect in a stream, through appsink, NumPy and OpenCV.

./crops.py 'fabrictestsrc num-buffers=100' FOLDER
"""

import sys
from pathlib import Path

import cv2
import gi  # type: ignore[import-not-found,import-untyped,unused-ignore]
import numpy as np

gi.require_version("Gst", "1.0")
gi.require_version("GstVideo", "1.0")
from gi.repository import Gst, GstVideo  # type: ignore[import-not-found,import-untyped,unused-ignore]  # noqa: E402

MARGIN = 24


def save_defects(sample: Gst.Sample, folder: Path) -> None:
    buffer = sample.get_buffer()
    meta = buffer.get_custom_meta("FabricInspectMeta")
    results = meta.get_structure() if meta else None
    if results is None or not results.get_value("inspected"):
        print("a frame was not inspected")
        return
    defects = results.get_array("defects").array
    if defects.n_values == 0:
        return

    info = GstVideo.VideoInfo.new_from_caps(sample.get_caps())
    pixels = buffer.extract_dup(0, buffer.get_size())
    frame = np.ndarray((info.height, info.width), np.uint8, pixels, strides=(info.stride[0], 1))
    for index in range(defects.n_values):
        defect = defects.get_nth(index)
        x, y, width, height = (defect.get_value(name) for name in ("x", "y", "width", "height"))
        rows = slice(max(y - MARGIN, 0), y + height + MARGIN)
        columns = slice(max(x - MARGIN, 0), x + width + MARGIN)
        path = folder / f"{results.get_value('frame')}-{index}.png"
        if not cv2.imwrite(str(path), frame[rows, columns]):
            sys.exit(f"cannot write {path}")
        print(f"{path.name}: {width}x{height} at {x},{y} scores {defect.get_value('score'):.1f}")


def main(source: str, folder: Path) -> None:
    folder.mkdir(parents=True)
    Gst.init(None)
    pipeline = Gst.parse_launch(
        f"{source} ! videoconvert ! video/x-raw,format=GRAY8 ! fabricinspect overlay=false"
        " ! appsink name=results sync=false max-buffers=4"
    )
    sink = pipeline.get_by_name("results")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if failure := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                sys.exit(failure.parse_error().gerror.message)
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                save_defects(sample, folder)
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
