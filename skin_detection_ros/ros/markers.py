"""Hands as RViz markers."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ..output.overlay import STATE_COLORS
from ..result import Result
from .messages import xyz


def markers_message(result: Result, header: Header) -> MarkerArray:
    """A box for each hand whose position is known."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for hand in result.hands:
        if hand.position is not None:
            blue, green, red = (channel / 255 for channel in STATE_COLORS[hand.state])
            box = Marker(header=header, ns="hands", id=hand.id, type=Marker.CUBE)
            box.pose.position, box.scale = Point(**xyz(hand.position)), Vector3(**xyz(hand.extent))
            box.color, box.lifetime = ColorRGBA(r=red, g=green, b=blue, a=0.6), Duration(sec=1)
            markers.append(box)
    return MarkerArray(markers=markers)
