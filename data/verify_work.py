"""The work that `cudaenv verify --python` gives each framework, and its results as the CPU computes them.

The numbers are small integers, which TF32 holds exactly. NumPy is not used, because PyTorch does without it.
"""

from itertools import product
from typing import Any, List, Tuple

Nested = List[Any]

SIDE = 32  # of the matrices
CHANNELS = 4  # of the image, and of the convolution's result
IMAGE = 8
FILTER = 3
RESULT = IMAGE - FILTER + 1


class Skipped(Exception):
    """The framework does not offer this step here, for the reason given."""


class Wrong(Exception):
    """The framework raised no error of its own, and still did not do the work."""


def numbers(seed: int, *shape: int) -> Nested:
    if len(shape) == 1:
        return [float((seed * 31 + i * i * 5 + i) % 7 - 3) for i in range(shape[0])]
    return [numbers(seed * 11 + i, *shape[1:]) for i in range(shape[0])]


LEFT = numbers(1, SIDE, SIDE)
RIGHT = numbers(2, SIDE, SIDE)
INPUT = numbers(3, 1, CHANNELS, IMAGE, IMAGE)
WEIGHTS = numbers(4, CHANNELS, CHANNELS, FILTER, FILTER)
UPSTREAM = numbers(5, 1, CHANNELS, RESULT, RESULT)  # the gradient of the result
VALUES = numbers(6, 256)


def flat(values: Any) -> List[float]:
    if isinstance(values, (list, tuple)):
        return [number for part in values for number in flat(part)]
    return [float(values)]


def expected_product() -> Nested:
    columns = list(zip(*RIGHT))
    return [[sum(a * b for a, b in zip(row, it)) for it in columns] for row in LEFT]


def expected_gradients() -> Tuple[Nested, Nested, Nested]:
    """The convolution without padding, and its gradients for the input and for the weights."""

    def zeros(count: int, side: int) -> Nested:
        return [
            [[[0.0] * side for _ in range(side)] for _ in range(CHANNELS)]
            for _ in range(count)
        ]

    result, by_input = zeros(1, RESULT), zeros(1, IMAGE)
    by_weights = zeros(CHANNELS, FILTER)
    sizes = (CHANNELS, CHANNELS, RESULT, RESULT, FILTER, FILTER)
    for k, c, y, x, i, j in product(*map(range, sizes)):
        pixel, weight = INPUT[0][c][y + i][x + j], WEIGHTS[k][c][i][j]
        result[0][k][y][x] += pixel * weight
        by_input[0][c][y + i][x + j] += UPSTREAM[0][k][y][x] * weight
        by_weights[k][c][i][j] += UPSTREAM[0][k][y][x] * pixel
    return result, by_input, by_weights


def expected_convolution() -> Nested:
    return expected_gradients()[0]


def expected_kernel() -> Nested:
    return [value * value + 1 for value in VALUES]


# A framework's script has a function of this name for each step that it can do.
STEPS = {
    "product": expected_product,
    "convolution": expected_convolution,
    "gradients": expected_gradients,
    "kernel": expected_kernel,
}


def compare(actual: Any, expected: Any) -> None:
    got, wanted = flat(actual), flat(expected)
    if len(got) != len(wanted):
        raise Wrong(f"it gave {len(got)} numbers, and the CPU gives {len(wanted)}")
    for number, right in zip(got, wanted):
        # cuDNN may choose an FFT or Winograd's method, which round. A NaN fails too.
        if not abs(number - right) < 0.5:
            raise Wrong(f"it gave {number:g} where the CPU gives {right:g}")


def require_device(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise Wrong(f"it fell back to {actual}, and did not use {wanted}")
