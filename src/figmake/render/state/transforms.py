"""Read the state of boxes and transforms by their effect, such as their corners or matrix."""

from typing import Any

from matplotlib import transforms
from matplotlib.projections import polar

from figmake.render.state.reading import Reading
from figmake.render.state.values import once, read_attributes, read_path, reads, state_of, unknown

reads(polar.InvertedPolarTransform)(unknown)


def corners(box: Any) -> object:
    return box.get_points().tobytes()


def _matrix(transform: Any) -> object:
    return transform.get_matrix().tobytes()


@reads(transforms.BboxBase)
@once
def _box(box: Any, reading: Reading) -> object:
    return reading.ask(corners, box)


@reads(transforms.AffineBase)
@once
def _affine(transform: Any, reading: Reading) -> object:
    return reading.ask(_matrix, transform)


@reads(transforms.CompositeGenericTransform)
@once
def _composite(transform: Any, reading: Reading) -> object:
    return state_of((transform._a, transform._b), reading)


@reads(transforms.BlendedGenericTransform)
@once
def _blend(blend: Any, reading: Reading) -> object:
    # The matrix leaves out the half of each part that is not used, such as the other axis's limits.
    matrix = reading.ask(lambda blend: blend.is_affine and _matrix(blend), blend)
    return matrix or state_of((blend._x, blend._y), reading)


@reads(transforms.TransformWrapper)
@once
def _wrapper(wrapper: Any, reading: Reading) -> object:
    reading.ask(lambda wrapper: id(wrapper._child), wrapper)
    return state_of([wrapper._child], reading)


@reads(polar.PolarTransform)
@once
def _polar(transform: Any, reading: Reading) -> object:
    def orientation(axes: Any) -> object:
        angles = float(axes.get_theta_direction()), float(axes.get_theta_offset())
        return float(axes.get_rorigin()), float(axes.get_rsign()), angles

    axes = transform._axis
    return read_attributes(transform, reading), axes and reading.ask(orientation, axes)


@reads(transforms.TransformedPath)
@once
def _clip_path(clip: Any, reading: Reading) -> object:
    def parts(clip: Any) -> tuple[Any, object]:
        path, transform = clip.get_transformed_path_and_affine()
        return path, _matrix(transform)

    path, matrix = reading.ask(parts, clip)
    return read_path(path, reading), matrix
