"""What a study is: parameters that fan out into runs, and figures made from those runs.

Like a kind of run, a study never touches the store, so commands run it without one.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from experiments.display import Chart, Table


class StudyParams(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Step:
    """One run of a study."""

    kind: str
    params: dict[str, Any]
    point: dict[str, Any]
    """Where it stands in the study's figures."""
    label: str
    timed: bool = False
    """Its time is the measurement, so it has its worker to itself."""


@dataclass(frozen=True)
class Finding:
    """What one finished run of a study found."""

    link: str
    point: dict[str, Any]
    measures: dict[str, Any]
    headline: str
    seconds: float
    timed_out: bool
    cores: int
    """For a timed run, all that its worker had."""


class Study[P: BaseModel](ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    key: ClassVar[str] = ""
    """How to read its figures, for someone who has not read the paper."""
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """Other starting points than the defaults, which are the quick preset."""
    takes_data: ClassVar[bool] = False
    """Whether its runs may be about a dataset or a fit."""
    Params: type[P]

    @abstractmethod
    def plan(self, params: P) -> list[Step]: ...

    @abstractmethod
    def charts(self, params: P, findings: list[Finding]) -> list[Chart]: ...

    @abstractmethod
    def tables(self, params: P, findings: list[Finding]) -> list[Table]: ...

    def subject(self, params: P) -> str:
        """Name the experiment."""
        return self.title
