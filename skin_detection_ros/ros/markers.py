"""Hands and intrusions as RViz markers."""

from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..output.overlay import STATE_COLORS
from ..result import Hand, Intrusion, Result
from .messages import point_message, vector_message


def markers_message(result: Result, header: Header) -> MarkerArray:
    """A box for each hand and intrusion whose position is known."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for hand in result.hands:
        if hand.position is not None:
            markers.append(_box(hand, header, "hands", hand.id, STATE_COLORS[hand.state], 0.6))
    for index, intrusion in enumerate(result.intrusions):
        if intrusion.position is not None:
            markers.append(_box(intrusion, header, "intrusions", index, (0, 0, 255), 0.25))
    return MarkerArray(markers=markers)


def _box(
    thing: Hand | Intrusion, header: Header, kind: str, id_: int, bgr: tuple, alpha: float
) -> Marker:
    blue, green, red = (channel / 255 for channel in bgr)
    box = Marker(header=header, ns=kind, id=id_, type=Marker.CUBE, lifetime=Duration(sec=1))
    box.pose.position, box.scale = point_message(thing.position), vector_message(thing.extent)
    box.color = ColorRGBA(r=red, g=green, b=blue, a=alpha)
    return box
