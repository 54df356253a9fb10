import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skin_detection_ros.color.refinement import VARIANCE_FLOOR, refine
from skin_detection_ros.geometry.regions import Regions


def naive_refine(bgr, confirmed, pending):
    """The steps of docs/methods.md, with everything learned again in each round."""
    ycrcb = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb).astype(int)
    cells, mask = ycrcb * (55, 25, 25) // 256, confirmed > 0
    inner = [(y, x) for y in range(1, len(mask) - 1) for x in range(1, mask.shape[1] - 1)]
    while True:
        learnt, added = {}, []
        for y, x in inner:
            if mask[y - 1 : y + 2, x - 1 : x + 2].all():
                colors = ycrcb[y - 1 : y + 2, x - 1 : x + 2].reshape(9, 3)
                learnt.setdefault(tuple(cells[y, x]), []).extend(colors)
        for y, x in inner:
            if pending[y, x] and not mask[y, x] and mask[y - 1 : y + 2, x - 1 : x + 2].any():
                colors = learnt.get(tuple(cells[y, x]), [ycrcb[y, x]])
                variance = np.maximum(np.var(colors, axis=0), VARIANCE_FLOOR)
                if ((ycrcb[y, x] - np.mean(colors, axis=0)) ** 2 <= 4 * variance + 1e-9).all():
                    added.append((y, x))
        if not added:
            return mask
        mask[tuple(np.transpose(added))] = True


@given(st.integers(0, 10**6), st.integers(1, 18), st.integers(1, 18), st.sampled_from([1, 4, 12]))
def test_refinement_agrees_with_the_naive_steps(seed, height, width, noise):
    rng = np.random.default_rng(seed)
    bgr = np.clip(rng.normal((120, 150, 200), noise, (height, width, 3)), 0, 255).astype(np.uint8)
    field = cv2.blur(rng.random((height, width)), (5, 5))
    confirmed, pending = (np.uint8(255) * m for m in (field > 0.5, rng.random(field.shape) < 0.8))
    assert np.array_equal(
        refine(bgr, confirmed, pending) > 0, naive_refine(bgr, confirmed, pending)
    )


def test_refinement_refuses_a_color_that_its_cell_has_learnt_is_foreign():
    ycrcb = np.full((20, 30, 3), (150, 154, 103), np.uint8)
    ycrcb[:, 20:] = (150, 162, 111)  # the far corner of the same cell
    confirmed = np.zeros((20, 30), np.uint8)
    confirmed[:, :10] = 255
    mask = refine(cv2.cvtColor(ycrcb, cv2.COLOR_YCrCb2BGR), confirmed, ~confirmed)
    assert mask[1:-1, :20].all()
    assert not mask[:, 20:].any()


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 40), st.floats(0, 1))
def test_regions_agree_with_opencv(seed, height, width, density):
    rng = np.random.default_rng(seed)
    mask = np.uint8(255) * (rng.random((height, width)) < density)
    values = rng.integers(0, 256, mask.shape, np.uint8)
    count, labels = cv2.connectedComponents(mask)
    regions = Regions(mask)
    assert len(regions.areas) == count - 1
    for region, (x0, y0, x1, y1) in enumerate(regions.boxes):
        ours = regions.mask(np.arange(count - 1) == region)
        assert np.array_equal(ours > 0, labels == labels[ours > 0][0])
        assert [*np.argwhere(ours).min(0), *np.argwhere(ours).max(0) + 1] == [y0, x0, y1, x1]
        assert np.array_equal(regions.cut_out(region), ours[y0:y1, x0:x1])
        assert regions.sums(values)[region] == values[ours > 0].sum()
