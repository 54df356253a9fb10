"""All settings. ROS parameters, `--set` and the table in the manual are generated from these."""

import difflib
import itertools
import json
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from .errors import InputError


def setting(default: Any, description: str, **limits: Any) -> Any:
    """A field. `limits` may give a `range` (least, most) or `choices`."""
    return field(default=default, metadata={"description": description, **limits})


METHODS = (
    *("guided", "color"),
    *("box", "gaussian", "ellipse", "kl_ellipse", "adaboost", "texture_svm"),
)
_POLYGONS = (
    'as fractions of the width and height: "0,0 0.5,0 0.5,1". Separate several polygons with ";".'
)


NO_ROBOT = "none"


class Capsule(NamedTuple):
    link: str
    start: list[float]  # metres in the link's frame
    end: list[float]
    radius: float


@dataclass(frozen=True)
class Settings:
    method: str = setting(
        "guided",
        "guided detects and tracks hands with networks. The others report all skin color.",
        choices=METHODS,
    )
    confirm_threshold: float = setting(
        1.9,
        "A pixel is skin if its skin to non-skin likelihood ratio is at least this.",
        range=(0.001, 1000.0),
    )
    pending_threshold: float = setting(
        0.45,
        "guided and color: a lower ratio, from which a pixel may join a confirmed region. "
        "It has no effect at or above confirm_threshold.",
        range=(0.001, 1000.0),
    )
    color_model: str = setting(
        "", "A file from `skin-detection calibrate` or `train`. Empty for the shipped models."
    )
    illuminant: str = setting(
        "none",
        "Light correction before segmentation: svr for colored light, wavelet for uneven light.",
        choices=("none", "svr", "wavelet", "both"),
    )
    min_area: float = setting(
        0.0005,
        "All but guided: the smallest region kept, as a share of the image.",
        range=(0.0, 1.0),
    )
    model_dir: str = setting(
        "", "guided: a folder from `skin-detection models`. Empty to download into the cache."
    )
    include_forearm: bool = setting(False, "guided: grow the mask past the wrist along bare skin.")
    release_time: float = setting(
        1.0,
        "guided: seconds that a lost hand is still reported, as PREDICTED.",
        range=(0.0, 60.0),
    )
    gestures: bool = setting(False, "guided: classify each hand's gesture.")
    gesture_model: str = setting(
        "", "A file from `skin-detection train-gestures`. Empty for the default vocabulary."
    )
    gesture_hold: int = setting(
        6,
        "Frames that a gesture must be held. `offered` needs about twice as many.",
        range=(1, 300),
    )
    mask_margin: int = setting(0, "Pixels added around the mask and each ROI.", range=(0, 200))
    workspace: str = setting(
        "", f"Hands wholly outside are dropped. Empty for the whole image. Corners {_POLYGONS}"
    )
    exclusions: str = setting(
        "", f"Nothing inside is an intrusion. Hands there are still reported. Corners {_POLYGONS}"
    )
    fixed_camera: bool = setting(
        True, "False for a wrist or head camera. That turns off intrusion detection."
    )
    reference_file: str = setting(
        "",
        "The file for the reference image of the empty cell. Empty to learn it at each start.",
    )
    min_depth: float = setting(
        0.0, "Metres. Hands measured to be wholly nearer are dropped.", range=(0.0, 100.0)
    )
    max_depth: float = setting(
        100.0,
        "Metres. Hands measured to be wholly farther are dropped. At or below min_depth, depth "
        "drops no hand.",
        range=(0.0, 100.0),
    )
    robot_description: str = setting(
        "", f"A URDF file. Empty to take the topic robot_description, or `{NO_ROBOT}` to ignore it."
    )
    camera_pose: str = setting(
        "",
        'The optical frame in the URDF\'s root link, in metres: "x y z qx qy qz qw". Empty to use '
        "tf2. Without a robot it only says which way is up.",
    )
    robot_padding: float = setting(
        0.03,
        "Metres of padding around the robot's mask, for calibration errors.",
        range=(0.0, 0.5),
    )
    robot_tool: str = setting(
        "",
        "Tools that the URDF lacks, as capsules in metres in a link's frame: "
        '"LINK x y z x y z radius", or "LINK x y z radius" for a ball. Separate several with ";".',
    )
    target_frame: str = setting(
        "", "Node: the frame of all positions. Empty for the camera's optical frame."
    )
    frame_timeout: float = setting(
        0.3, "Node: seconds with no frame until the status is BLIND.", range=(0.01, 60.0)
    )
    freeze_timeout: float = setting(
        1.0,
        "Node: seconds of repeated frames or stamps until the status is BLIND. 0 turns it off.",
        range=(0.0, 3600.0),
    )
    max_age: float = setting(
        0.3,
        "Node: seconds that a frame's stamp may differ from the node's clock before the status is "
        "DEGRADED.",
        range=(0.001, 1e10),
    )
    max_delay: float = setting(
        0.1,
        "Node: seconds by which latency may exceed its minimum of the last 10 s before the status "
        "is DEGRADED.",
        range=(0.001, 60.0),
    )

    def __post_init__(self) -> None:
        for spec in fields(self):
            object.__setattr__(self, spec.name, _checked(spec, getattr(self, spec.name)))
        for name in ("workspace", "exclusions"):
            self.polygons(name)
        self.pose()
        self.tool()

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            check_name(name)
        return replace(self, **values)

    @property
    def upright_frame(self) -> str:
        """`target_frame` if its z points up, as in REP 103 it does for all but optical frames."""
        return "" if "optical" in self.target_frame else self.target_frame

    def pose(self) -> list[float] | None:
        """The seven numbers of `camera_pose`."""
        values = _numbers(self.camera_pose)
        if self.camera_pose.strip() and (
            len(values) != 7 or abs(math.hypot(*values[3:]) - 1) > 0.02
        ):
            raise InputError(
                'camera_pose needs "x y z qx qy qz qw", with a quaternion of length 1. Got '
                f"{self.camera_pose!r}."
            )
        return values or None

    def tool(self) -> list[Capsule]:
        capsules = []
        for text in filter(str.strip, self.robot_tool.split(";")):
            link, *rest = re.split(r"[\s,:]+", text.strip(), maxsplit=1)
            *ends, radius = _numbers("".join(rest)) or [0]
            if len(ends) not in (3, 6) or radius <= 0 or max(map(abs, [*ends, radius])) > 5:
                raise InputError(
                    'robot_tool needs "LINK x y z x y z radius" or "LINK x y z radius", in metres '
                    f"up to 5. Got {text!r}."
                )
            capsules.append(Capsule(link, ends[:3], ends[-3:], radius))
        return capsules

    def polygons(self, name: str) -> list[list[tuple[float, float]]]:
        """The corners of each polygon of `workspace` or `exclusions`."""
        polygons = []
        for text in filter(str.strip, getattr(self, name).split(";")):
            values = _numbers(text)
            corners = list(zip(values[::2], values[1::2], strict=False))
            if (
                not 3 <= len(corners) <= 500
                or len(values) % 2
                or not all(0 <= value <= 1 for value in values)
            ):
                raise InputError(
                    f"{name} needs three or more corners (at most 500), {_POLYGONS} Got {text!r}."
                )
            x0, y0 = corners[0]
            fan = itertools.pairwise((x - x0, y - y0) for x, y in corners)
            if all(abs(ax * by - ay * bx) < 1e-9 for (ax, ay), (bx, by) in fan):
                raise InputError(f"{name} has no area: {text!r}. Move a corner off the line.")
            if _crosses_itself(corners):
                raise InputError(
                    f"{name} crosses itself: {text!r}. Give the corners in order around it, and "
                    'put ";" between two polygons.'
                )
            polygons.append(corners)
        return polygons


SPECS = {spec.name: spec for spec in fields(Settings)}


def _numbers(text: str) -> list[float]:
    """The numbers in a text, split at spaces, commas or brackets. Empty if it has other words."""
    try:
        values = [float(word) for word in re.findall(r"[^\s,()\[\]]+", text)]
    except ValueError:
        return []
    return values if all(map(math.isfinite, values)) else []


def _crosses_itself(corners: list[tuple[float, float]]) -> bool:
    """Whether two non-adjacent sides intersect. The first corner may be repeated at the end."""
    points = [complex(*corner) for corner, _ in itertools.groupby(corners)]
    points = points[:-1] if points[0] == points[-1] else points
    sides = list(zip(points, points[1:] + points[:1], strict=True))

    def side_of(a: complex, b: complex, point: complex) -> float:
        return round(((b - a).conjugate() * (point - a)).imag, 9)

    for (i, (a, b)), (j, (c, d)) in itertools.combinations(enumerate(sides), 2):
        ours, theirs = (side_of(a, b, c), side_of(a, b, d)), (side_of(c, d, a), side_of(c, d, b))
        meet = math.prod(ours) <= 0 and math.prod(theirs) <= 0
        if not any(ours):  # they lie on one line
            low, high = sorted(((point - a) / (b - a)).real for point in (c, d))
            meet = low <= 1 and high >= 0
        if meet and 1 < j - i < len(sides) - 1:
            return True
    return False


def no_such(kind: str, name: str, known: Iterable[str]) -> str:
    """The error text for an unknown name, with the closest known one."""
    nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
    return f"There is no {kind} {name!r}. The nearest is {nearest!r}."


def check_name(name: str) -> None:
    if name not in SPECS:
        raise InputError(no_such("setting", name, SPECS))


def allowed_values(name: str) -> str:
    """What a setting takes, in words."""
    spec = SPECS[name]
    if "choices" in spec.metadata:
        return " or ".join(spec.metadata["choices"])
    if "range" in spec.metadata:
        noun = "a whole number" if spec.type is int else "a number"
        return "{} from {:g} to {:g}".format(noun, *spec.metadata["range"])
    return "true or false" if spec.type is bool else "text"


def reference_table() -> str:
    """The table of docs/parameters.md."""
    rows = ["| Name | Default | Takes | Meaning |", "|---|---|---|---|"]
    for name, spec in SPECS.items():
        default, meaning = json.dumps(spec.default), spec.metadata["description"]
        rows.append(f"| `{name}` | `{default}` | {allowed_values(name)} | {meaning} |")
    return "\n".join(rows)


def parse_assignment(text: str) -> tuple[str, Any]:
    """Parse `name=value`. A value that can't be converted stays text, which `Settings` rejects."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"{text!r} is not a setting. Write it as name=value.")
    check_name(name)
    if SPECS[name].type is str:
        return name, value
    try:
        return name, float(value)
    except ValueError:
        return name, {"true": True, "false": False}.get(value.lower(), value)


def _checked(spec: Any, value: Any) -> Any:
    if "range" in spec.metadata:
        least, most = spec.metadata["range"]
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        valid = is_number and least <= value <= most and (spec.type is float or value == int(value))
    else:
        if spec.type is str and hasattr(value, "__fspath__"):
            value = str(value)
        valid = isinstance(value, spec.type) and value in spec.metadata.get("choices", (value,))
    if not valid:
        raise InputError(f"{spec.name} must be {allowed_values(spec.name)}, not {value!r}.")
    return spec.type(value)
