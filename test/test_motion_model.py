import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from skin_detection_ros.detection.observation import Observation
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.tracking import kalman
from skin_detection_ros.tracking.association import match
from skin_detection_ros.tracking.config import TrackerConfig
from skin_detection_ros.tracking.scheduler import Scheduler, Task

CONFIG = TrackerConfig()
INTERVALS = st.floats(0.001, 2)
MOVING = kalman.Estimate(100 + 50j, 300 - 80j, 30.0, 200.0, 9000.0, 60.0)


@given(INTERVALS, st.floats(0, 300))
def test_a_step_agrees_with_the_textbook_filter(interval, x):
    drift = np.array([[0, 1], [0, -1 / CONFIG.speed_memory]])
    density = np.diag([0, 2 * (CONFIG.speed_deviation * 60) ** 2 / CONFIG.speed_memory])
    van_loan = expm(interval * np.block([[-drift, density], [0 * drift, drift.T]]))
    step = van_loan[2:, 2:].T
    mean = step @ MOVING[:2]
    covariance = step @ [[30, 200], [200, 9000]] @ step.T + step @ van_loan[:2, 2:]
    gain = covariance[0] / (covariance[0, 0] + (CONFIG.position_noise * 60) ** 2)
    mean, covariance = mean + gain * (x + 9j - mean[0]), covariance - np.outer(gain, covariance[0])
    ours = kalman.predict(MOVING, interval, CONFIG)
    ours = kalman.correct(ours, Crop(x, 9, 60), interval, CONFIG)
    assert ours[:5] == pytest.approx([*mean, *covariance.flat[[0, 1, 3]]], rel=1e-4, abs=1e-4)


@given(INTERVALS, INTERVALS)
def test_two_predictions_equal_one_over_both_intervals(first, second):
    twice = kalman.predict(kalman.predict(MOVING, first, CONFIG), second, CONFIG)
    assert twice == pytest.approx(kalman.predict(MOVING, first + second, CONFIG))


def test_uneven_stamps_give_the_velocity_and_a_long_gap_does_not_fling_the_hand_away():
    estimate, now = kalman.initiate(Crop(0, 0, 60), CONFIG), 0.0
    for interval in np.random.default_rng(0).choice([0.002, 0.03, 0.07], 60):
        now += interval
        estimate = kalman.predict(estimate, interval, CONFIG)
        estimate = kalman.correct(estimate, Crop(200 * now, 0, 60), interval, CONFIG)
    assert estimate.velocity == pytest.approx(200, rel=0.15)
    assert abs(kalman.predict(estimate, 1e6, CONFIG).position - estimate.position) < 100


def seen(x, size=60, score=0.8):
    return Observation(Crop(x, 0, size), score, Crop(x, 0, 2 * size), np.zeros((2, 2), np.float32))


@pytest.mark.parametrize(
    ("observations", "expected"),
    [
        ([seen(25), seen(5)], {0: 1}),
        ([seen(5, size=25), seen(15)], {0: 1}),
        ([seen(5, score=0.25), seen(15)], {0: 1}),
        ([seen(120)], {}),
    ],
    ids=["distance", "size", "score", "gate"],
)
def test_each_term_of_the_cost_counts(observations, expected):
    assert match([kalman.initiate(Crop(0, 0, 60), CONFIG)], observations, CONFIG) == expected


def test_uncertainty_widens_the_gate_but_not_without_end_and_a_match_is_one_to_one():
    here, there = (kalman.initiate(Crop(x, 0, 60), CONFIG) for x in (0, 20))
    lost = kalman.predict(here, 5, CONFIG)
    assert match([lost], [seen(120)], CONFIG) == {0: 0}
    assert match([lost], [seen(400)], CONFIG) == {}
    assert match([here, there], [seen(15)], CONFIG) == {1: 0}


def schedule(priorities, frames=300, spent=0.0):
    """The priorities of the tasks that ran in each frame. Each costs 5 ms and is always there."""
    scheduler, ran = Scheduler(CONFIG), []
    tasks = [Task(p, 5, lambda p=p: ran[-1].append(p)) for p in priorities]
    for _ in range(frames):
        ran.append([])
        scheduler.run(lambda: tasks, 1 / 30, spent)
    return ran


def test_the_scheduler_keeps_to_its_budget_and_runs_the_most_urgent_task():
    ran = schedule([3, 20, 2])
    assert {p for frame in ran for p in frame} == {20}
    assert 5 * sum(map(len, ran[150:])) == pytest.approx(5 * CONFIG.budget, abs=6)
    assert 5 * max(map(len, ran)) <= CONFIG.frame_limit
    assert not any(schedule([0.99]))


def test_a_small_matter_leaves_credit_for_an_urgent_one_and_a_full_frame_still_does_one_task():
    assert sum(map(len, schedule([1.2], 30))) < sum(map(len, schedule([20], 30))) - 10
    assert [*map(len, schedule([20], 3, spent=100))] == [1, 1, 1]
