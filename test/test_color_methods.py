import cv2
import numpy as np
import pytest
from scenes import iou, one_hand
from skimage.feature import local_binary_pattern
from sklearn.svm import SVC

from skin_detection_ros.color.baselines import shapes, texture
from skin_detection_ros.color.baselines.adaboost import UNFITTED, fit_adaboost
from skin_detection_ros.color.baselines.patches import PatchSegmenter
from skin_detection_ros.models.catalog import Catalog
from skin_detection_ros.offline.datasets import find_sets
from skin_detection_ros.offline.evaluation import evaluate, still_masker, summarize
from skin_detection_ros.settings import METHODS, Settings
from skin_detection_ros.simulation.bench import BROWN, DARK, LIGHT, MEDIUM


def on_green(color):
    view = one_hand(z=0.4, color=color)
    view.bgr[view.labels == 0] = (70, 110, 50)
    return view


@pytest.mark.parametrize("color", [LIGHT, MEDIUM, BROWN, DARK])
def test_color_covers_every_skin_tone(pipeline, color):
    pipeline.configure(Settings(method="color"))
    view = on_green(color)
    result = pipeline.process(view.bgr, 0)
    assert iou(result.mask, view.labels) > 0.85
    assert result.hands[0].roi == cv2.boundingRect(result.mask)
    assert result.hands[0].area == np.count_nonzero(result.mask)


def test_every_region_is_reported_and_specks_are_not(pipeline):
    bgr = np.full((480, 640, 3), (70, 110, 50), np.uint8)
    for y, x in np.ndindex(12, 16):
        bgr[40 * y + 5 : 40 * y + 25, 40 * x + 5 : 40 * x + 25] = MEDIUM
        bgr[40 * y + 30 : 40 * y + 35, 40 * x + 30 : 40 * x + 35] = MEDIUM
    pipeline.configure(Settings(method="color"))
    first, second = pipeline.process(bgr, 0), pipeline.process(np.roll(bgr, 3, axis=1), 0.1)
    assert [hand.area for hand in first.hands] == [400] * 192
    assert [hand.id for hand in second.hands] == [hand.id for hand in first.hands]


def test_raising_both_thresholds_shrinks_the_mask_to_nothing(pipeline):
    bgr, areas = one_hand().bgr, []
    for scale in (0.01, 0.3, 1, 3, 500):
        pipeline.configure(Settings("color", 1.9 * scale, 0.45 * scale))
        areas.append(np.count_nonzero(pipeline.process(bgr, 0).mask))
    assert areas == sorted(set(areas), reverse=True)
    assert areas[-1] == 0


def test_pending_above_confirm_means_no_pending_band(pipeline):
    masks = []
    for pending in (1.9, 50):
        pipeline.configure(Settings("color", pending_threshold=pending))
        masks.append(pipeline.process(one_hand().bgr, 0).mask)
    assert np.array_equal(*masks)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 700), (300, 3), (37, 41)])
def test_every_method_takes_any_size(pipeline, method, shape):
    pipeline.configure(Settings(method, illuminant="both", mask_margin=2))
    for stamp, bgr in enumerate(
        np.random.default_rng(0).integers(90, 220, (2, *shape, 3), np.uint8)
    ):
        assert pipeline.process(bgr, stamp).mask.shape == shape


@pytest.mark.parametrize(
    ("method", "least"),
    [
        ("color", 0.78),
        ("ellipse", 0.7),
        ("kl_ellipse", 0.7),
        ("adaboost", 0.55),
        ("texture_svm", 0.55),
    ],
)
def test_accuracy_on_hgr(data, method, least):
    scores = evaluate(find_sets([data / "test/hands/hgr"]), still_masker(Settings(method)))
    assert summarize(scores)["overall"]["iou"] >= least


def test_box_is_the_published_one():
    bgr = np.random.default_rng(0).integers(0, 256, (1, 20000, 3), np.uint8)
    _, cr, cb = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)[0].T / 255
    naive = (cb >= 0.32) & (cb <= 0.52) & (cr >= 0.5) & (cr <= 0.67)
    assert np.mean(shapes.BOX.contains(bgr[0]) == naive) > 0.995


def test_kl_ellipse_ignores_dense_colors_and_strays():
    grid = np.argwhere(np.ones((256, 256))) + 0.5
    along, across = ((grid - (110, 150)) @ np.array([[1, -1], [1, 1]]).T / np.sqrt(2)).T
    points = np.vstack([grid[(along / 30) ** 2 + (across / 12) ** 2 < 1], [(20, 240)]])
    counts = np.where(points[:, 0] > 115, 20.0, 1.0)
    counts[-1] = 0.01
    fitted = shapes.fit_kl_ellipse(points, counts, least=0.02)
    np.testing.assert_allclose(fitted.center, (110, 150), atol=1.5)
    np.testing.assert_allclose(sorted(1 / np.linalg.norm(fitted.axes, axis=1)), (12, 30), atol=2.5)


def test_adaboost_features_are_the_bands_moments():
    gray = np.random.default_rng(0).integers(0, 256, (60, 60), np.uint8)
    patch = gray[20:40, 20:40]
    bands = [patch[(patch > low) & (patch <= low + 85)] for low in (85, 170)]
    bands.insert(0, patch[patch <= 85])
    naive = [*(band.mean() for band in bands), *(band.var() for band in bands)]
    np.testing.assert_allclose(UNFITTED.describe(np.dstack([gray] * 3))[6, 6], naive, rtol=1e-3)


def test_a_higher_cost_misses_less_skin():
    is_skin = np.arange(2000) % 2 == 0
    features = np.random.default_rng(0).normal(0.6 * is_skin[:, None], 1, (2000, 6))
    plain, costly = (fit_adaboost(features, is_skin, c).log_odds(features) > 0.65 for c in (1, 1.3))
    assert (plain == is_skin).mean() > 0.65
    assert costly[is_skin].mean() > plain[is_skin].mean() + 0.05


def test_patch_masks_have_no_blocks(pipeline):
    pipeline.configure(Settings("adaboost", confirm_threshold=0.05))
    view = on_green(MEDIUM)
    assert iou(pipeline.process(view.bgr, 0).mask, view.labels) > 0.9


def test_a_region_is_kept_whole_if_much_of_it_scores_as_skin():
    class Outlines:
        """Takes only patches with an edge for skin, as a model fitted to small hands does."""

        step = 5

        def describe(self, bgr):
            return UNFITTED.describe(bgr)

        def log_odds(self, features):
            return np.where(np.count_nonzero(features[:, :3], axis=1) > 1, 5.0, -5.0)

    bgr = np.full((240, 400, 3), (90, 40, 20), np.uint8)
    bgr[80:140, 20:80] = bgr[:, 160:] = MEDIUM
    mask, _ = PatchSegmenter(Outlines(), Catalog().mixtures.gate, 0.0).segment(bgr)
    assert mask[80:140, 20:80].all()
    assert not mask[:, 190:].any()


def test_binary_patterns_agree_with_scikit_image():
    gray = np.random.default_rng(0).integers(0, 256, (80, 90), np.uint8)
    same = texture.binary_patterns(gray) == local_binary_pattern(gray, 8, 2, "uniform")
    assert same[2:-2, 2:-2].mean() > 0.995


def test_svm_margins_agree_with_scikit_learn():
    features = np.random.default_rng(0).normal(size=(300, 5))
    svm = SVC(gamma=0.3).fit(features, features[:, 0] * features[:, 1] > 0)
    gammas = np.full(len(svm.support_), 0.3)
    ours = texture.margins(
        features, svm.support_vectors_, gammas, svm.dual_coef_[0], svm.intercept_[0]
    )
    np.testing.assert_allclose(ours, svm.decision_function(features), atol=1e-3)


@pytest.mark.parametrize("method", ["box", "color", "adaboost"])
@pytest.mark.parametrize("size", [(1280, 720), (2001, 1499)])
def test_a_large_picture_keeps_its_edges_to_the_pixel(pipeline, method, size):
    truth = np.zeros(size[::-1], np.uint8)
    cv2.circle(truth, (401, 333), 150, 255, -1)
    cv2.circle(truth, (401, 333), 41, 0, -1)
    truth[:101, :77] = truth[-203:, -99:] = 255
    bgr = np.where(truth[..., None], MEDIUM, (150, 90, 30)).astype(np.uint8)
    pipeline.configure(Settings(method, 0.005 if method == "adaboost" else 1.9))
    result = pipeline.process(bgr, 0)
    assert np.array_equal(result.mask, truth)
    assert [hand.roi for hand in result.hands] == [
        (251, 183, 301, 301),
        (size[0] - 99, size[1] - 203, 99, 203),
        (0, 0, 77, 101),
    ]


def test_a_lower_min_area_finds_smaller_regions_in_a_large_picture(pipeline):
    bgr = np.full((1080, 1920, 3), (150, 90, 30), np.uint8)
    bgr[501:545, 301:345] = bgr[501:513, 901:913] = MEDIUM
    for min_area, areas in ((Settings().min_area, [44 * 44]), (2e-5, [44 * 44, 12 * 12])):
        pipeline.configure(Settings("color", min_area=min_area))
        assert [hand.area for hand in pipeline.process(bgr, 0).hands] == areas
