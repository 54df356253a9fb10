import numpy as np
from scenes import one_hand
from sklearn.svm import SVR

from skin_detection_ros.scene.change import thumbnail
from skin_detection_ros.scene.light.correction import Correction
from skin_detection_ros.scene.light.svr import LightRegressor, chromaticities, fit_regressor
from skin_detection_ros.scene.light.von_kries import apply_linear, whitening

WARM = np.array([0.45, 1.0, 1.6])


def corrected(kind, bgr, correction=None):
    return (correction or Correction()).apply(kind, bgr, thumbnail(bgr), 1 / 30).astype(float)


def test_von_kries_turns_the_light_white_and_leaves_white_light_alone():
    assert np.ptp(whitening(WARM) @ WARM) < 1e-9
    bgr = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    assert np.array_equal(apply_linear(bgr, whitening(np.ones(3))), bgr)


def test_regressor_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    present, target = rng.random((60, 2500)) < 0.05, rng.uniform(0.25, 0.4, 60)
    svr = SVR(gamma=0.004, epsilon=0.001).fit(present, target)
    vectors = svr.support_vectors_.astype(np.uint8)
    twice = (np.repeat(a, 2, axis=0) for a in ([0.004], svr.dual_coef_, svr.intercept_))
    ours = LightRegressor(vectors.T, vectors.sum(axis=1, dtype=int), *twice)
    np.testing.assert_allclose(
        [ours.estimate(p)[2] for p in present], svr.predict(present), rtol=1e-6
    )


def test_regressor_learns_lights():
    rng = np.random.default_rng(0)
    lights = np.exp(rng.normal(0, 0.3, (160, 3)))
    present = np.array([chromaticities(np.exp(rng.normal(-3, 0.2, (500, 3))) * c) for c in lights])
    regressor = fit_regressor(present[:130], lights[:130])
    errors = [
        regressor.estimate(p) - c / c.sum()
        for p, c in zip(present[130:], lights[130:], strict=True)
    ]
    assert np.median(np.abs(errors)) < 0.01


def test_svr_brings_warm_and_white_views_together():
    white = one_hand().bgr
    white[:, :250] = white[:, :250, :1]  # a gray wall
    warm = apply_linear(white, np.linalg.inv(whitening(WARM)))
    apart = np.abs(corrected("svr", warm) - corrected("svr", white)).mean()
    assert apart < 0.8 * np.abs(warm - white.astype(float)).mean()


def test_wavelet_flattens_a_slope_of_light():
    uneven = (one_hand().bgr * np.linspace(0.4, 1, 640)[:, None]).astype(np.uint8)
    ratios = [
        p[:, :100].mean() / p[:, -100:].mean() for p in (uneven, corrected("wavelet", uneven))
    ]
    assert ratios[0] + 0.15 < ratios[1] < 1


def test_the_estimate_does_not_jump_when_something_passes():
    bgr, correction = one_hand().bgr, Correction()
    before = corrected("both", bgr, correction)
    bgr[:, 400:] = (250, 60, 20)
    steady, alone = corrected("both", bgr, correction), corrected("both", bgr)
    assert np.abs(steady - before)[:, :400].mean() < 0.15 * np.abs(alone - before)[:, :400].mean()
