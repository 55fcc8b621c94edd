"""What a kind of run is. Forms, the API, commands and workers all go through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, ClassVar

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from experiments.display import Chart, Table
from experiments.schemas import Advanced
from inference.checkpoints import Checkpoints
from inference.clock import clock
from inference.errors import InputError
from inference.progress import Progress, silent
from inference.rankings import Rankings

Result = dict[str, Any]


class BaseParams(BaseModel):
    """The settings that every kind has."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: Annotated[int, Advanced()] = Field(
        default=0, ge=0, lt=2**63, description="The same seed gives the same result."
    )
    threads: Annotated[int | None, Advanced()] = Field(
        default=None, ge=1, le=1024, description="By default, as many as there are free cores."
    )


@dataclass(frozen=True)
class Outcome:
    result: Result
    """What `--json` and the API give. A numpy array at its top level is stored apart."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """More for charts and downloads, such as draws. A stored one loads when it is asked for."""


@dataclass(frozen=True)
class Job:
    """What a computation is given beside its parameters."""

    progress: Progress = silent
    threads: int | None = None
    """The threads that it was granted, which may be fewer than its parameters ask for."""
    memory_limit: int | None = None
    load_rankings: Callable[[], Rankings] | None = None
    test: Rankings | None = None
    load_fit: Callable[[], tuple[Kind[Any], Outcome]] | None = None
    checkpoints: Checkpoints = field(default_factory=Checkpoints)

    @cached_property
    def rankings(self) -> Rankings:
        """The dataset of a kind that takes one."""
        if not self.load_rankings:
            raise InputError("Its dataset has been deleted.")
        return self.load_rankings()

    @cached_property
    def fit(self) -> tuple[Kind[Any], Outcome]:
        """The kind and outcome of the fit that a question is put to."""
        if not self.load_fit:
            raise InputError("The fit that it asks about has been deleted.")
        return self.load_fit()


@dataclass(frozen=True)
class Product:
    """Something in a result that its reader may keep: a reference ranking, or a dataset."""

    name: str
    make: Callable[[], list[str] | Rankings]
    button: str


@dataclass(frozen=True)
class Shape:
    """What decides which analyses suit a dataset."""

    lists: str
    items: int
    complete: bool
    pairs: bool
    """Every row is one comparison, which says too little of its judge to cluster by."""


class Kind[P: BaseParams](ABC):
    """Subclass this in a module of this package, and name an instance `kind`."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    """One sentence on the question that it answers, for someone who has read no paper."""
    order: ClassVar[int] = 50
    """Its place in menus."""
    takes_dataset: ClassVar[bool] = False
    takes_fit: ClassVar[bool] = False
    """It asks about the fit whose id is the parameter `run`, and has that fit's dataset."""
    fits_model: ClassVar[bool] = True
    """With `takes_dataset`: its result is a model that can be asked."""
    measures: ClassVar[Mapping[str, str]] = {}
    """The result's main numbers, key to title, for comparing runs and plotting sweeps."""
    function: ClassVar[str] = ""
    """The function of `inference` that takes the same parameters, after any rankings or fit."""
    sweep: ClassVar[Mapping[str, Sequence[Any]]] = {}
    """The setting and values that a sweep of this kind starts with."""
    example: ClassVar[Mapping[str, Any]] = {}
    """A quick run on the example dataset, or on a fit of it, for precompiling and for tests."""
    listed: ClassVar[bool] = True
    """Whether menus offer it."""
    Params: type[P]

    def run(self, params: P, job: Job) -> Outcome:
        """Compute, and add `seconds` to a result that has none."""
        if self.takes_dataset:
            job.rankings.require_lists()
        started = clock()
        outcome = self.compute(params, job)
        outcome.result.setdefault("seconds", clock() - started)
        return outcome

    def main_numbers(self, result: Result) -> Result:
        return {key: result[key] for key in self.measures if key in result}

    @abstractmethod
    def compute(self, params: P, job: Job) -> Outcome:
        """Return the outcome, or raise InputError."""

    @abstractmethod
    def headline(self, result: Result) -> str:
        """Return the result in one short line."""

    def check(self, params: P, job: Job) -> None:  # noqa: B027  (optional)
        """Raise InputError for what the schema cannot see. It is quick, and precedes the launch."""

    def suits(self, data: Shape) -> bool:
        """Whether a dataset's page should lead with this kind."""
        return True

    def subject(self, params: P) -> str:
        """Return a few words on what a run with no stored inputs is about."""
        return ""

    def keywords(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Return a run's settings as the keywords of `function`."""
        return settings

    def forecast(self, params: P, job: Job) -> str:
        """Return what the launch form should say of the run's cost. It must be quick."""
        return ""

    def tables(self, outcome: Outcome) -> list[Table]:
        return []

    def charts(self, outcome: Outcome) -> list[Chart]:
        return []

    def products(self, outcome: Outcome) -> list[Product]:
        return []

    def context(self, params: P, outcome: Outcome) -> dict[str, Any]:
        """Return more variables for the template `kinds/<name>.html`."""
        return {}
