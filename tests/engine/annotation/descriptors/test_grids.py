import numpy as np
import pytest
from scipy import ndimage, special

from labelpond.annotation.descriptors.cooccurrence import Cooccurrence


def cells_of(planes, count):
    height, width = planes.shape[:2]
    return [
        planes[height * y // count : height * (y + 1) // count][
            :, width * x // count : width * (x + 1) // count
        ]
        for y, x in np.ndindex(count, count)
    ]


def test_a_flat_colours_cells_differ_only_in_place(describe):
    blue = np.full((50, 50, 3), (0, 0, 255))
    cells = describe("grid5-hsv-dev-hes", blue).reshape(5, 5, 11)
    assert cells[1, 4] == pytest.approx([0.9, 0.3, 2 / 3, 1, 1, *[0] * 6], abs=1e-3)
    assert describe("grid20-rgb", blue)[:5] == pytest.approx([0.025, 0.025, 0, 0, 1], abs=1e-4)


def test_a_chequerboards_deviation_and_curvature(describe):
    board = 255 * (np.indices((50, 50)).sum(axis=0) % 2)
    middle = describe("grid5-rgb-dev-hes", board).reshape(25, 11)[12]
    assert middle.tolist() == [0.5] * 8 + [2] * 3


def test_grid_statistics_agree_with_numpy(describe, blotches):
    def derivative(kernel):
        return ndimage.correlate(blotches / 255, np.atleast_3d(kernel), mode="nearest")

    xx, yy = derivative([[1, -2, 1]]), derivative([[1], [-2], [1]])
    xy = derivative(np.outer([1, 0, -1], [1, 0, -1]) / 4)
    hessians = np.stack([xx, xy, xy, yy], axis=-1).reshape(*xx.shape, 2, 2)
    sizes = np.abs(np.linalg.eigvalsh(hessians)).mean(axis=-1)
    expected = [
        [*cell.mean(axis=(0, 1)), *cell.std(axis=(0, 1)), *size.mean(axis=(0, 1))]
        for cell, size in zip(cells_of(blotches / 255, 5), cells_of(sizes, 5), strict=True)
    ]
    full = describe("grid5-rgb-dev-hes", blotches).reshape(25, 11)
    assert np.allclose(full[:, 2:], expected, rtol=1e-3)
    assert np.array_equal(describe("grid5-rgb-dev", blotches), full[:, :8].ravel())


@pytest.mark.parametrize("side", [1, 40])
def test_cooccurrence_of_a_flat_colour(describe, side):
    cells = describe("cooccurrence5", np.full((side, side, 3), (0, 100, 255))).reshape(25, 3, 7)
    assert (cells == [[1, 0, 1, 0, 1, 2 * level, 0] for level in (0, 3, 7)]).all()


def test_cooccurrence_of_two_by_two_cells(describe):
    # Six pairs: 0 with 0, 7 with 7, and four mixed.
    first = describe(Cooccurrence(cells=2), np.tile([0, 255], (4, 2)))[:7]
    entropy = np.log(6) / 3 + 2 * np.log(3) / 3
    expected = [10 / 36, 49 * 2 / 3, -1 / 3, 49 / 4, 1 / 3 + 2 / 3 / 50, 7, entropy]
    assert first == pytest.approx(expected, rel=1e-3)


def haralick(levels):
    counts = np.zeros((8, 8))
    for (y, x), level in np.ndenumerate(levels):
        for down, right in [(0, 1), (1, 1), (1, 0), (1, -1)]:
            if y + down < len(levels) and 0 <= x + right < levels.shape[1]:
                counts[level, levels[y + down, x + right]] += 1
    p, (i, j) = (counts + counts.T) / (2 * counts.sum()), np.indices((8, 8))
    mean = (i * p).sum()
    variance = ((i - mean) ** 2 * p).sum()
    correlation = (i - mean) * (j - mean) / variance if variance else 1
    terms = [p, (i - j) ** 2, correlation, variance, 1 / (1 + (i - j) ** 2), i + j]
    return [*((term * p).sum() for term in terms), special.entr(p).sum()]


@pytest.mark.parametrize("count", [5, 20])
def test_cooccurrence_follows_its_definition(describe, blotches, count):
    cells = cells_of(blotches // 32, count)
    expected = [haralick(cell[:, :, channel]) for cell in cells for channel in range(3)]
    found = describe(f"cooccurrence{count}", blotches).reshape(-1, 7)
    assert np.allclose(found, expected, rtol=1e-3, atol=1e-6)
