"""Serves simulated cloth at rtsp://127.0.0.1:8554/cloth."""

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "( fabrictestsrc is-live=true flaw-spacing=0 ! video/x-raw,width=320,height=256,framerate=10/1"
    " ! videoconvert ! video/x-raw,format=I420 ! jpegenc ! rtpjpegpay name=pay0 )"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="8554")
server.get_mount_points().add_factory("/cloth", factory)
server.attach()
GLib.MainLoop().run()
