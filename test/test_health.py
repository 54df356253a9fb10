import cv2
import numpy as np
import pytest
from scenes import one_hand

from skin_detection_ros.result import Status, Verdict
from skin_detection_ros.scene.change import thumbnail
from skin_detection_ros.scene.health import Health
from skin_detection_ros.scene.quality import judge
from skin_detection_ros.settings import Settings

SCENE = one_hand().bgr
NOISE = np.random.default_rng(0).normal(0, 3, SCENE.shape)
VIGNETTE = 1 - np.square(np.indices((480, 640)).T - (240, 320)).sum(axis=2).T[..., None] / 4e5


@pytest.mark.parametrize(
    ("picture", "state", "word"),
    [
        (SCENE, Status.OK, ""),
        (SCENE * 0.4, Status.OK, ""),
        (SCENE * 0.03 + NOISE, Status.BLIND, "black"),
        (SCENE * 30.0, Status.BLIND, "washed out"),
        (VIGNETTE * (40, 60, 150) + NOISE, Status.BLIND, "covered"),
        (cv2.GaussianBlur(SCENE, (0, 0), 60) + NOISE, Status.BLIND, "covered"),
        (SCENE * 0.14 + NOISE, Status.DEGRADED, "dark"),
        (SCENE * (np.arange(640) > 500)[:, None], Status.DEGRADED, "partly covered"),
    ],
)
def test_sight(picture, state, word):
    verdict = judge(thumbnail(np.clip(picture, 0, 255).astype(np.uint8)), needs_color=False)
    assert verdict.state == state
    assert word in verdict.reason


def states(arrivals, stamps, buffers=1000, **changes):
    health, settings, seen = Health(), Settings(**changes), []
    for index, (now, stamp) in enumerate(zip(arrivals, stamps, strict=True)):
        health.frame_arrived(now, stamp, now, index % buffers, settings)
        health.work_started(now)
        health.work_finished(Verdict(Status.OK))
        seen.append(health.verdict(now, settings).state)
    return seen


TIMES = 100 + np.arange(120) / 30


@pytest.mark.parametrize(
    "stamps",
    [TIMES - 3600, TIMES + 3600, 0 * TIMES, TIMES % 1, TIMES + np.resize([0, 0.008, -0.008], 120)],
    ids=["behind", "ahead", "zero", "looping", "jitter"],
)
def test_odd_clocks_are_not_faults_if_any_age_is_allowed(stamps):
    assert set(states(TIMES, stamps, max_age=1e9)[3:]) == {Status.OK}


@pytest.mark.parametrize("delay", [2.0, 0.4, np.arange(900) / 1500], ids=["2", "0.4", "growing"])
def test_old_frames_are_degraded_however_steady_the_delay(delay):
    times = 100 + np.arange(900) / 30
    assert set(states(times, times - delay)[460:]) == {Status.DEGRADED}


def test_a_clock_that_runs_ahead_would_hide_delay_and_is_degraded():
    assert set(states(TIMES, TIMES + 2)[3:]) == {Status.DEGRADED}
    assert set(states(TIMES, TIMES + 0.1)[3:]) == {Status.OK}


@pytest.mark.parametrize("odd", [2, -2, 0.5, 1e6, -100])
def test_one_odd_stamp_costs_a_few_frames(odd):
    assert set(states(TIMES, TIMES + odd * (np.arange(120) == 40))[52:]) == {Status.OK}


@pytest.mark.parametrize("buffers", [1, 2, 4, 8])
def test_a_camera_that_repeats_a_few_buffers_is_frozen(buffers):
    assert set(states(TIMES, TIMES, buffers)[40:]) == {Status.BLIND}


def test_a_camera_whose_stamps_stand_still_is_frozen():
    assert set(states(TIMES, np.minimum(TIMES, 101), max_age=1e9)[62:]) == {Status.BLIND}


def test_a_delay_that_creeps_up_is_degraded():
    seen = states(TIMES + 0.05 * (TIMES - 100), TIMES)
    assert (seen[50], seen[70]) == (Status.OK, Status.DEGRADED)


def test_lost_frames_are_degraded_until_a_few_good_ones_come():
    times = np.concatenate([TIMES[:30], TIMES[30:70:2], TIMES[70:]])
    seen = states(times, times)
    assert set(seen[35:50]) == {Status.DEGRADED}
    assert set(seen[60:]) == {Status.OK}


def test_a_pipeline_that_hangs_is_blind():
    health, settings = Health(), Settings()
    health.work_finished(Verdict(Status.OK))
    health.work_started(0.0)
    health.frame_arrived(0.5, 0.5, 0.5, 0, settings)
    assert health.verdict(0.5, settings).state == Status.BLIND
