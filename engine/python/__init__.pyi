from collections.abc import Iterable
from os import PathLike
from typing import Final, Literal, Self, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from _typeshed import structseq
from numpy.typing import ArrayLike, NDArray

__version__: Final[str]

_Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]
_Box: TypeAlias = tuple[int, int, int, int]
_Floats: TypeAlias = NDArray[np.float64]

@type_check_only
class _Facts(TypedDict):
    frames: int
    distinct_frames: float
    wants_more: bool
    patterned: bool
    faintest_spot: float
    faintest_line: float

@final
class Recipe:
    @staticmethod
    def load(path: _Path, /) -> Recipe: ...
    def save(self, path: _Path, /) -> None: ...
    @property
    def facts(self) -> _Facts: ...

def learn(
    frames: Iterable[ArrayLike],
    *,
    extend: Recipe | None = None,
    region: _Box | None = None,
    find_cloth: bool = True,
    threads: int = 0,
) -> Recipe: ...

@final
class Inspector:
    def __new__(
        cls,
        recipe: Recipe | None = None,
        *,
        stream: bool = False,
        sensitivity: float = 1.0,
        min_size: int = 0,
        region: _Box | None = None,
        find_cloth: bool = True,
        threads: int = 0,
    ) -> Self: ...
    def inspect(self, frame: ArrayLike, /) -> Result: ...

@final
class Defect(structseq[float], tuple[int, int, int, int, int, float]):
    __match_args__: Final = ("x", "y", "width", "height", "area", "score")
    @property
    def x(self) -> int: ...
    @property
    def y(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def area(self) -> int: ...
    @property
    def score(self) -> float: ...

@final
class Result:
    @property
    def inspected(self) -> bool: ...
    @property
    def clean(self) -> bool: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def score(self) -> float | None: ...
    @property
    def defects(self) -> list[Defect]: ...
    @property
    def doubts(self) -> list[tuple[str, _Box]]: ...
    @property
    def notices(self) -> list[str]: ...
    @property
    def cloth(self) -> _Box: ...
    @property
    def mask(self) -> NDArray[np.bool_]: ...
    @property
    def saliency(self) -> NDArray[np.float32]: ...
    def annotate(self, frame: ArrayLike, /) -> NDArray[np.uint8]: ...

@final
class Separation(structseq[object], tuple[_Floats, _Floats, _Floats, _Floats, int, bool]):
    __match_args__: Final = ("sources", "components", "mixing", "mean", "n_iter", "converged")
    @property
    def sources(self) -> _Floats: ...
    @property
    def components(self) -> _Floats: ...
    @property
    def mixing(self) -> _Floats: ...
    @property
    def mean(self) -> _Floats: ...
    @property
    def n_iter(self) -> int: ...
    @property
    def converged(self) -> bool: ...

def separate(
    X: ArrayLike,
    n_components: int | None = None,
    *,
    algorithm: Literal["fastica", "infomax", "extended-infomax", "natural-gradient"] = "fastica",
    nonlinearity: Literal["tanh", "gaussian", "cubic"] = "tanh",
    deflation: bool = False,
    max_iter: int = 500,
    tol: float = 0.0005,
    random_state: int | None = None,
) -> Separation: ...
