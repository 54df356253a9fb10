import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from skin_detection_ros.color.mixture import Mixture, fit, jones_rehg
from skin_detection_ros.color.table import bin_centers, look_up
from skin_detection_ros.models.catalog import Catalog


def test_density_agrees_with_scipy():
    mixture, rgb = Catalog().mixtures.skin, np.random.default_rng(0).uniform(0, 255, (200, 3))
    parts = [
        np.log(w) + multivariate_normal(m, c).logpdf(rgb) for w, m, c in zip(*mixture, strict=True)
    ]
    np.testing.assert_allclose(mixture.log_density(rgb), np.logaddexp.reduce(parts), rtol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", ["skin", "nonskin"])
def test_em_on_counts_agrees_with_scikit_learn_on_pixels(kind):
    rng, start = np.random.default_rng(0), jones_rehg(kind)
    pixels = np.repeat(start.means, 150, axis=0) + rng.normal(0, 12, (2400, 1))
    pixels = np.round((pixels + rng.normal(0, 5, pixels.shape)) / 8) * 8
    ours, history = fit(
        start, *np.unique(pixels, axis=0, return_counts=True), -np.inf, max_steps=15
    )
    theirs = GaussianMixture(
        16,
        tol=0,
        max_iter=15,
        reg_covar=4.0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    ).fit(pixels)
    for mine, reference in zip(
        ours, (theirs.weights_, theirs.means_, theirs.covariances_), strict=True
    ):
        np.testing.assert_allclose(mine, reference, rtol=1e-5, atol=1e-6)
    assert history[-1] == pytest.approx(theirs.lower_bound_)


def test_em_recovers_correlated_components():
    rng = np.random.default_rng(1)
    means, covariance = np.array([[80, 60, 50], [200, 160, 140]]), 100 + 20 * np.eye(3)
    rgb = np.vstack(
        [
            rng.multivariate_normal(m, covariance, n)
            for m, n in zip(means, (3000, 1000), strict=True)
        ]
    )
    start = Mixture(np.ones(2) / 2, means + 25.0, np.array([900 * np.eye(3)] * 2))
    fitted, history = fit(start, rgb, np.ones(len(rgb)), variance_floor=0)
    np.testing.assert_allclose(fitted.weights, [0.75, 0.25], atol=0.01)
    np.testing.assert_allclose(fitted.covariances, [covariance] * 2, rtol=0.15)
    assert (np.diff(history) > -1e-9).all()


def test_em_survives_a_single_color():
    fitted, _ = fit(jones_rehg("skin"), np.array([[0.0, 0.0, 255.0]]), np.ones(1))
    assert np.isfinite(fitted.log_density(bin_centers()[::97])).all()


def test_table_agrees_with_the_exact_mixtures():
    model = Catalog().mixtures
    np.testing.assert_allclose(
        model.table[::31], model.log_ratio(bin_centers()[::31]), rtol=1e-5, atol=1e-5
    )
    bgr = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    exact, baked = model.log_ratio(bgr.reshape(-1, 3)), look_up(model.table, bgr).ravel()
    assert np.median(np.abs(exact - baked)[np.abs(exact) < 3]) < 0.2
    assert np.mean((exact > np.log(1.9)) == (baked > np.log(1.9))) > 0.995
