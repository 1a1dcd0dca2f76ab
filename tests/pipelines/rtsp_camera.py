"""Serves simulated cloth, with sound, at rtsp://127.0.0.1:8554/cloth."""

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "( fabrictestsrc is-live=true flaw-spacing=0 ! video/x-raw,width=320,height=256,framerate=10/1"
    " ! videoconvert ! openh264enc bitrate=2000000 gop-size=2 ! rtph264pay name=pay0"
    " audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay1 )"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="8554")
server.get_mount_points().add_factory("/cloth", factory)
server.attach()
GLib.MainLoop().run()
