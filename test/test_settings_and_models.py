import math
from pathlib import Path

import numpy as np
import pytest
from scenes import one_hand

from skin_detection_ros.color.table import look_up
from skin_detection_ros.errors import InputError
from skin_detection_ros.io.archive import write_archive
from skin_detection_ros.models.catalog import Catalog
from skin_detection_ros.settings import Settings, parse_assignment, reference_table

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("confirm_threshold", value) for value in (math.nan, math.inf, 0, 1001, "2", True, None)),
        ("method", "magic"),
        ("mask_margin", 1.5),
        ("include_forearm", 1),
        ("workspace", "0,0 1,1"),
        ("workspace", "0,0 0.5,0.5 1,1"),
        ("exclusions", "0,0 640,0 640,480"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        Settings(**{name: value})


def test_values_as_people_type_them():
    typed = ["confirm_threshold = 2", "gestures=True", "mask_margin=3.0", "color_model=a=b.npz"]
    expected = Settings(confirm_threshold=2.0, gestures=True, mask_margin=3, color_model="a=b.npz")
    assert Settings(**dict(map(parse_assignment, typed))) == expected
    with pytest.raises(InputError, match="nearest is 'release_time'"):
        parse_assignment("relase_time=2")


def test_the_parameter_page_is_current():
    assert reference_table() in (ROOT / "docs/parameters.md").read_text()


@pytest.mark.parametrize(
    "bgr", [None, np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)]
)
def test_a_bad_picture_is_refused(pipeline, bgr):
    with pytest.raises(InputError, match=r"BGR|empty"):
        pipeline.process(bgr, 0)


def test_a_read_only_view_is_processed_and_left_alone(pipeline):
    bgr = one_hand().bgr[:, ::-1]
    bgr.flags.writeable = False
    assert len(pipeline.process(bgr, 0).hands) == 1


def test_a_model_survives_its_file(tmp_path):
    write_archive(tmp_path / "my model", Catalog().mixtures.arrays())
    assert np.array_equal(Catalog(str(tmp_path / "my model")).hand_table, Catalog().hand_table)
    assert [path.name for path in tmp_path.iterdir()] == ["my model"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "newer"),
        ({"skin_means": np.full((16, 3), np.nan)}, "finite"),
        ({"skin_means": np.zeros((15, 3))}, "shape"),
        ({"skin_covariances": np.zeros((16, 3, 3))}, "positive definite"),
        ({"skin_weights": np.array([{}])}, "pickle"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(tmp_path, change, cause):
    np.savez(tmp_path / "m.npz", **{"format_version": 1, **Catalog().mixtures.arrays(), **change})
    with pytest.raises(InputError, match=cause):
        Catalog(str(tmp_path / "m.npz"))


@pytest.mark.parametrize("name", ["color_model", "gesture_model"])
def test_a_file_that_is_no_such_model_changes_nothing(pipeline, tmp_path, name):
    write_archive(tmp_path / "other.npz", {"x": 1})
    for path in (tmp_path / "missing.npz", tmp_path / "other.npz", ROOT / "README.md", tmp_path):
        with pytest.raises(InputError, match="won't load"):
            pipeline.configure(Settings(**{name: path}))
    assert pipeline.settings == Settings()


def test_a_calibration_stored_in_format_1_still_opens_whole():
    """Made on the simulated bench. It stands for users' files, so never write it again."""
    catalog = Catalog(str(ROOT / "test/stored/blue_glove_v1.npz"))
    glove, wood = look_up(
        catalog.hand_table, np.array([[(200, 120, 40), (88, 136, 176)]], np.uint8)
    )[0]
    assert wood < 0 < glove
