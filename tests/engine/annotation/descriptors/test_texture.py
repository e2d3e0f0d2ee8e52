import numpy as np
import pytest
from scipy import fft, ndimage, stats

LUMA = (0.299, 0.587, 0.114)
GREY = 1


@pytest.mark.parametrize(
    ("quad", "texture"),
    [
        ([[128, 128], [128, 128]], 0),
        ([[160, 160], [100, 100]], 1),
        ([[160, 100], [160, 100]], 2),
        ([[180, 130], [130, 80]], 3),
        ([[160, 100], [100, 160]], 4),
        ([[220, 100], [100, 100]], 7),
    ],
)
def test_fcth_puts_a_repeated_quad_in_its_texture_class(describe, quad, texture):
    histogram = describe("fcth", np.tile(quad, (80, 80))).reshape(8, 24)
    assert np.argwhere(histogram).tolist() == [[texture, GREY]]


def test_fcth_shares_a_faint_texture_between_classes(describe):
    # A detail of 26 is a tenth of the way up the ramp from 20 to 80: level 5 of its row.
    histogram = describe("fcth", np.tile([[133, 133], [120, 120]], (80, 80))).reshape(8, 24)
    assert histogram[:, GREY].tolist() == [7, 4, 0, 0, 0, 0, 0, 0]


def test_jpeg_coefficients_of_a_step(describe):
    # A step has only odd harmonics. Times u, their sizes rise: 7, 5, 3, 1 is the ranking.
    votes = describe("jpeg-coefficients", np.tile(np.repeat([50, 200], 4), (16, 2)))
    assert {index: votes[index] for index in np.flatnonzero(votes)} == {
        7: 255,
        5: 127,
        3: 85,
        1: 63,
    }
    assert not describe("jpeg-coefficients", np.full((16, 16, 3), (250, 3, 77))).any()


def test_jpeg_coefficients_agree_with_scipys_dct(describe, blotches):
    rgb = blotches[:40, :56].astype(int)
    luma = rgb @ (299, 587, 114) / 1000
    planes = np.floor([luma, 0.564 * (rgb[..., 2] - luma), 0.713 * (rgb[..., 0] - luma)])
    spectra = fft.dctn(planes.reshape(3, 5, 8, 7, 8).swapaxes(2, 3), axes=(3, 4), norm="ortho")
    scores = (np.abs(spectra) * np.indices((8, 8)).sum(axis=0)).reshape(3, -1, 64)
    ranks = (-scores).argsort(kind="stable").argsort() + 1
    votes = np.where(ranks <= 8, 840 // ranks, 0).sum(axis=1)
    expected = 255 * votes // votes.max(axis=1, keepdims=True)
    assert np.array_equal(describe("jpeg-coefficients", blotches), expected.ravel())


def test_tamura_of_flat_and_striped_greys(describe):
    assert describe("tamura", np.full((20, 20), 77)).tolist() == [32] + [0] * 17
    stripes = np.tile(np.repeat([100, 200], 4), (64, 8))
    y, x = np.indices((20, 20))
    assert describe("tamura", stripes)[1] == pytest.approx(50)
    for greys, direction in [
        (stripes.T, 0),
        (5 * (x + y), 4),
        (stripes, 8),
        (5 * (x - y + 20), 12),
    ]:
        assert describe("tamura", greys)[2 + direction] == 1


def test_tamura_follows_its_definition(describe, blotches):
    luma = blotches @ LUMA
    padded, gaps = np.pad(luma, 64, "edge"), []
    for side in (32, 16, 8, 4, 2):
        means = ndimage.uniform_filter(padded, side)
        steps = [np.roll(means, side // 2, a) - np.roll(means, -side // 2, a) for a in (0, 1)]
        gaps.append(np.abs(steps).max(axis=0)[64:-64, 64:-64])
    contrast = luma.std() / stats.kurtosis(luma, axis=None, fisher=False) ** 0.25
    down, across = (ndimage.prewitt(luma, axis)[1:-1, 1:-1] for axis in (0, 1))
    angles = (np.arctan2(-down, across) + np.pi / 2)[abs(down) + abs(across) >= 24]
    bins = np.floor(16 * angles / np.pi + 0.5).astype(int) % 16
    expected = [np.mean(32 >> np.argmax(gaps, axis=0)), contrast, *np.bincount(bins) / len(bins)]
    assert describe("tamura", blotches) == pytest.approx(expected, rel=1e-5)


def test_tamura_survives_sums_past_32_bits(describe):
    assert describe("tamura", np.full((512, 512), 255))[0] == 32


@pytest.mark.parametrize(("scale", "frequency"), [(0, 0.4), (4, 0.05)])
def test_gabor_answers_a_wave_with_half_its_height_times_the_gain(describe, scale, frequency):
    wave = np.rint(np.tile(128 + 100 * np.cos(2 * np.pi * frequency * np.arange(200)), (200, 1)))
    for greys, orientation in [(wave, 0), (wave.T, 3)]:
        features = describe("gabor", greys).reshape(5, 6, 2)
        assert features[:, :, 0].argmax() == 6 * scale + orientation
        assert features[scale, orientation] == pytest.approx([20 / frequency, 0], rel=0.01, abs=1)


def test_gabor_is_close_to_filtering_every_pixel(describe, blotches):
    rgb = np.pad(blotches, ((0, 85), (0, 131), (0, 0)), "wrap")
    luma = rgb @ LUMA
    spectrum, expected = fft.fft2(luma - luma.mean()), []
    u, v = np.meshgrid(fft.fftfreq(192), fft.fftfreq(128))
    for scale, orientation in np.ndindex(5, 6):
        zoom = 8 ** (scale / 4)
        turned = zoom * (u + 1j * v) * np.exp(-1j * np.pi * orientation / 6) - 0.4
        gains = zoom * np.exp(-((turned.real / 0.08637) ** 2 + (turned.imag / 0.08804) ** 2) / 2)
        magnitudes = np.abs(fft.ifft2(spectrum * gains))
        expected += [magnitudes.mean(), magnitudes.std()]
    assert describe("gabor", rgb) == pytest.approx(expected, rel=0.02)
