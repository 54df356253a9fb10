import os
from pathlib import Path

import pytest
from hypothesis import settings

from skin_detection_ros.pipeline import HandPipeline
from skin_detection_ros.settings import Settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SKIN_DETECTION_DATA", Path(__file__).parents[2] / "shared/data"))
    if not (folder / "test").is_dir():
        pytest.skip("the public data sets are not at SKIN_DETECTION_DATA")
    return folder


@pytest.fixture(scope="session")
def _shared_pipeline():
    return HandPipeline()


@pytest.fixture
def pipeline(_shared_pipeline):
    """A pipeline with default settings that has seen nothing."""
    _shared_pipeline.configure(Settings())
    _shared_pipeline.adapting = True
    _shared_pipeline.reset()
    return _shared_pipeline


@pytest.fixture
def ros():
    """A connection to real DDS, on this machine only and in a namespace of its own."""
    pytest.importorskip("skin_detection_ros.msg", reason="run through scripts/test")
    from ros_rig import Rig

    with Rig() as rig:
        yield rig
