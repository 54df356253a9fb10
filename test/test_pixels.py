import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skin_detection_ros.color.cells import CELLS, SHAPE
from skin_detection_ros.color.palette import LIMIT, Palette
from skin_detection_ros.color.reduction import CONFIRMED, reduce, restore
from skin_detection_ros.color.table import BINS, bins_of
from skin_detection_ros.geometry.crops import Crop
from skin_detection_ros.geometry.regions import Regions
from skin_detection_ros.geometry.stretch import widened
from skin_detection_ros.output import masks as pixels
from skin_detection_ros.output.margin import dilate
from skin_detection_ros.result import Roi
from skin_detection_ros.scene.light.von_kries import TO_LINEAR, apply_linear, whitening

SEEDS, SIDES = st.integers(0, 10**6), st.integers(8, 60)
TABLES = np.random.default_rng(0)
CLASSES = TABLES.integers(0, CONFIRMED + 1, BINS, np.uint8)
SKIN = TABLES.uniform(-6, 6, BINS).astype(np.float32)
LOG_RATIOS = TABLES.uniform(-LIMIT, LIMIT, CELLS).astype(np.float32)


@given(SEEDS, SIDES, SIDES, st.integers(2, 5))
def test_restoring_agrees_with_whole_pictures(seed, height, width, side):
    rng = np.random.default_rng(seed)
    bgr = rng.integers(0, 256, (height, width, 3), np.uint8)
    blocks = np.uint8(255) * (cv2.blur(rng.random(reduce(bgr, side).shape[:2]), (3, 3)) > 0.45)
    regions = Regions(blocks)
    for region, (x0, y0, x1, y1) in enumerate(regions.boxes.tolist()):
        own = np.pad(regions.mask(np.arange(len(regions.areas)) == region) // 255, 1)
        around = cv2.boxFilter(own, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
        needed = np.select([around == 9, own == 1, around > 0], [0, 1, 2], 3)[1:, 1:]
        naive = CLASSES[bins_of(bgr)] >= np.kron(needed, np.ones((side, side)))[:height, :width]
        box = Roi(x0, y0, x1 - x0, y1 - y0)
        roi, mask = restore(box, regions.cut_out(region), side, bgr, CLASSES)
        assert np.array_equal(mask > 0, naive[roi.window])
        assert np.count_nonzero(mask) == naive.sum()


@given(SEEDS, SIDES, SIDES, st.floats(-7, 7), st.floats(0.5, 1))
def test_a_hands_pixels_agree_with_the_documented_score(seed, height, width, low, weight):
    rng = np.random.default_rng(seed)
    bgr = rng.integers(0, 256, (70, 70, 3), np.uint8)
    window, to_cells = Roi(5, 9, width, height), rng.normal(0.4, 0.4, (3, 4)).astype(np.float32)
    coarse = rng.normal(-4, 7, (6, 5)).astype(np.float32)
    colors, levels = (to_cells, LOG_RATIOS, weight, SKIN), (low, low + 1)
    ours = pixels._classify(bgr, tuple(window), widened(coarse, width), colors, levels)

    inside, prior = bgr[window.window].copy(), cv2.resize(coarse, (width, height))
    ycrcb = np.clip(np.rint(inside @ to_cells[:, :3].T + to_cells[:, 3]), 0, 255).astype(int)
    learnt = LOG_RATIOS.reshape(SHAPE)[tuple(np.moveaxis(ycrcb * SHAPE // 256, 2, 0))]
    score = prior + weight * learnt + 0.25 * np.clip(SKIN[bins_of(inside)], -2, 3)
    for mask, naive in zip(ours, (score >= low, (score >= low + 1) & (prior > 0)), strict=True):
        assert np.count_nonzero(mask != naive) <= 2  # rounding
    evidence = Palette(to_cells, LOG_RATIOS, np.ones(3)).evidence(inside, np.ones(3))
    assert np.count_nonzero(evidence != learnt) <= 2


@given(SEEDS, st.integers(1, 300), st.integers(1, 300), st.integers(1, 9) | st.integers(1, 200))
def test_a_margin_is_every_pixel_within_its_distance(seed, height, width, radius):
    rng, mask = np.random.default_rng(seed), np.zeros((height, width), np.uint8)
    points = rng.integers(0, (height, width), (rng.integers(1, 12), 2))
    mask[tuple(points.T)] = 255
    squared = np.square(np.indices(mask.shape) - points[..., None, None]).sum(axis=1).min(axis=0)
    assert np.array_equal(dilate(mask, radius), 255 * (squared <= radius**2))


@given(st.floats(-50, 150), st.floats(-50, 150), st.floats(10, 200), st.floats(-4, 4))
def test_a_crops_visible_pixels_are_those_that_lie_in_the_picture(x, y, size, angle):
    crop = Crop(x, y, size, angle)
    filled = crop.sample(np.ones((80, 100), np.float32), 32)
    visible = crop.visible((80, 100), 32)
    assert visible[filled > 0.6].all()
    assert not visible[filled < 0.2].any()


@given(SEEDS)
def test_a_matrix_on_linear_light_agrees_with_floats(seed):
    rng = np.random.default_rng(seed)
    matrix, bgr = whitening(rng.uniform(0.12, 0.6, 3)), rng.integers(0, 256, (20, 20, 3), np.uint8)
    naive = np.interp(TO_LINEAR[bgr] @ matrix.T, TO_LINEAR, np.arange(256))
    assert np.abs(apply_linear(bgr, matrix) - naive).max() < 1
