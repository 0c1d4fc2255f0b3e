"""How finely a column was recorded, and whether others explain it to within that."""

import numpy as np

from causal_tasks.kernels import Floats, Ints, inner_kernel, kernel

# Beyond this share of a column's variance, what is left is a variable, however it was rounded.
MOST_UNEXPLAINED = 0.02
# Below this share, the rounding of all the columns may add up. Above, only the coarsest counts.
_FINE = 0.002
_DIGITS = 13
_CELLS = 200
_SINGLE = 2.0**-23


def cell_steps(cells: Floats, steps: Floats) -> Floats:
    """The last recorded digit of each cell, for cells of shape (columns, rows)."""
    magnitude = 10 ** np.floor(np.log10(np.maximum(np.abs(cells), 1e-300)))
    return np.asarray(np.maximum(steps[:, :1], steps[:, 1:] * magnitude))


def exact_weights(cells: Floats, steps: Floats) -> Floats | None:
    """Weights, the last being -1, under which the columns sum to a constant but for rounding.

    `cells` has shape (columns, rows), and `steps` comes from `cell_steps`.
    """
    count, rows = cells.shape
    centred = cells - cells.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1)
    if count < 2 or rows < least_rows(count) or spread[-1] == 0:
        return None
    scale = np.where(spread > 0, spread, 1.0)
    scaled = centred / scale[:, None]
    fitted = np.linalg.lstsq(scaled[:-1].T, scaled[-1], rcond=1e-13)[0]
    weights = np.append(fitted, -1.0)
    residual = weights @ scaled
    unexplained = residual @ residual / (rows - count)
    slack = np.abs(weights / scale)[:, None] * steps
    if unexplained > _FINE:
        slack = slack[[slack.mean(axis=1).argmax()]]
    widest = slack.sum(axis=0) / 2 + 1e-12
    expected = (slack**2).sum(axis=0).mean() / 12 + 1e-24
    margin = 0.3 + 4 / np.sqrt(rows)
    if unexplained > min(MOST_UNEXPLAINED, expected * (1 + margin)):
        return None
    if (np.abs(residual) > widest + margin * widest.max()).any():
        return None
    return np.asarray(weights / scale * scale[-1])


@kernel
def least_rows(columns: int) -> int:
    """How many complete rows it takes to rule out an exact fit by chance."""
    return 2 * columns + 10


@inner_kernel
def scattered(turn: int, rows: int) -> int:
    """Visit every row once, out of order, since a column may be sorted. The factor is prime."""
    return turn * 2_654_435_761 % rows


@kernel
def rounding_steps(values: Floats, columns: Ints) -> Floats:
    """Per column, its last recorded digit: as an amount, and as a share of a cell's magnitude.

    >>> rounding_steps(np.array([[1.25, 30.5, 0.75]]), np.array([0]))
    array([[0.01, 0.01]])
    """
    steps = np.zeros((len(values), 2))
    rows = values.shape[1]
    for column in columns:
        amount, share, single, looked = np.inf, 1.0, True, 0
        for turn in range(rows):
            cell = abs(values[column, scattered(turn, rows)])
            if not 0 < cell < np.inf:
                continue
            magnitude = 10.0 ** np.floor(np.log10(cell))
            digits, shifted = 1, cell / magnitude
            while digits < _DIGITS and abs(shifted - np.rint(shifted)) > 4e-15 * shifted:
                digits, shifted = digits + 1, shifted * 10
            share = min(share, 10.0 ** (1 - digits))
            amount = min(amount, magnitude * 10.0 ** (1 - digits))
            single &= np.float32(cell) == cell
            looked += 1
            if looked == _CELLS or (digits == _DIGITS and (not single or looked > 8)):
                break
        steps[column, 0] = amount if looked else 0.0
        steps[column, 1] = max(share, 10 * _SINGLE) if single else share
    return steps
