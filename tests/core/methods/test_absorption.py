import numpy as np
import pytest
from scipy.spatial import ConvexHull

from raster_pca.core.errors import PcaError
from raster_pca.core.methods.absorption import Features, continuum_removed

NM = np.arange(2000.0, 2460, 10)


def absorbing(centre, depth):
    return np.exp(-depth * np.exp(-0.5 * ((NM - centre) / 20) ** 2))


REFERENCES = np.array([absorbing(2200, 0.5), absorbing(2330, 0.3), np.full(NM.size, 0.4)])


@pytest.mark.parametrize("seed", range(5))
def test_depth_and_fit_ignore_brightness_slope_and_band_order(seed):
    random = np.random.default_rng(seed)
    depths, order = random.uniform(0.02, 0.6, 50), random.permutation(NM.size)
    continua = random.uniform(0.1, 9000, (50, 1)) * np.exp(random.normal(0, 3e-4, (50, 1)) * NM)
    values = (continua * [absorbing(2200, depth) for depth in depths]).T
    fit, depth = Features.of(REFERENCES[:, order], NM[order]).fit(values[order])
    assert fit[0] == pytest.approx(1, abs=1e-4)
    assert depth[0] == pytest.approx(depths, abs=1e-3)
    assert (fit[1] < 0.1).all()
    assert not fit[2].any()


def test_the_fit_is_the_correlation_of_detrended_logarithms():
    values = np.random.default_rng(0).uniform(0.2, 0.4, (NM.size, 3))
    inside = (NM >= 2100) & (NM <= 2400)

    def shape(spectrum):
        logs = np.log(spectrum[inside])
        return logs - np.polyval(np.polyfit(NM[inside], logs, 1), NM[inside])

    expected = [np.corrcoef(shape(REFERENCES[0]), shape(its))[0, 1] for its in values.T]
    assert Features.of(REFERENCES, NM).fit(values)[0][0] == pytest.approx(expected, abs=1e-5)


def test_black_and_missing_pixels_have_no_fit_and_flat_ones_fit_nothing():
    values = np.full((NM.size, 4), 3000.0)
    values[20, :3] = 0, -5, np.nan
    fit, depth = Features.of(REFERENCES, NM).fit(values)
    assert np.isnan(fit[:, :3]).all()
    assert np.isnan(depth[:, :3]).all()
    assert not fit[:, 3].any()


def test_the_continuum_touches_the_corners_of_the_convex_hull():
    spectrum = np.random.default_rng(1).uniform(0.2, 0.6, NM.size)
    closed = np.vstack([np.column_stack([NM, spectrum]), [[NM[0], -1], [NM[-1], -1]]])
    corners = {index for index in ConvexHull(closed).vertices if index < NM.size}
    assert set(np.flatnonzero(continuum_removed(spectrum[None], NM)[0] > 1 - 1e-12)) == corners


def test_too_few_bands_are_refused():
    with pytest.raises(PcaError, match="has 1"):
        Features.of(np.ones((1, 3)), np.array([660.0, 1650, 2200]))
