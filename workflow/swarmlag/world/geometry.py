"""Vector arithmetic for kernels."""

import math

import numpy as np

from swarmlag.kernel import F32, F64, f32, inline

Vector = tuple[float, float, float]
X, Y, Z = range(3)  # east, north and up; in a formation, forward, left and up


@inline
def at(vectors: F32 | F64, lane: int) -> Vector:
    """One lane's vector, of (xyz, lane)."""
    return vectors[X, lane], vectors[Y, lane], vectors[Z, lane]


@inline
def put(vectors: F32 | F64, lane: int, vector: Vector) -> None:
    vectors[X, lane], vectors[Y, lane], vectors[Z, lane] = vector


@inline
def plus(a: Vector, b: Vector) -> Vector:
    return a[X] + b[X], a[Y] + b[Y], a[Z] + b[Z]


@inline
def minus(a: Vector, b: Vector) -> Vector:
    return a[X] - b[X], a[Y] - b[Y], a[Z] - b[Z]


@inline
def times(factor: float, a: Vector) -> Vector:
    return factor * a[X], factor * a[Y], factor * a[Z]


@inline
def over(a: Vector, divisor: float) -> Vector:
    return a[X] / divisor, a[Y] / divisor, a[Z] / divisor


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[X] * b[X] + a[Y] * b[Y] + a[Z] * b[Z]


@inline
def rotate(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    """Turn a horizontal vector anticlockwise (Eq. 4)."""
    return cos * x - sin * y, sin * x + cos * y


@inline
def yawed(vector: Vector, cos: float, sin: float) -> Vector:
    """The same for one that has a height, such as a slot's offset."""
    return *rotate(vector[X], vector[Y], cos, sin), vector[Z]


@inline
def norm(x: float, y: float, z: float) -> float:
    return math.sqrt(x * x + y * y + z * z)


@inline
def saturate(x: float, y: float, z: float, limit: float) -> Vector:
    """Shorten a vector to `limit` if it is longer (Eq. 6). NaN stays NaN."""
    length = norm(x, y, z)
    scale = limit / (length if length > limit else limit)
    return x * scale, y * scale, z * scale


@inline
def cos_sin(angle: float) -> tuple[float, float]:
    """To within 1e-5, by the series of the half angle: libm's calls would not vectorise."""
    half = f32(0.5) * angle - f32(math.pi) * np.rint(angle * f32(1 / math.tau))
    square, cos, sin = half * half, f32(1), f32(1)
    for power in range(10, 0, -2):
        cos = f32(1) - square * cos * f32(1 / (power * (power - 1)))
        sin = f32(1) - square * sin * f32(1 / (power * (power + 1)))
    sin *= half
    return cos * cos - sin * sin, f32(2) * sin * cos


@inline
def clip(value: float, low: float, high: float) -> float:
    value = low if value < low else value
    return high if value > high else value
