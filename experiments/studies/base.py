"""What a study is: parameters that fan out into runs, and figures made from those runs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from django.contrib.auth.models import User
from django.http import HttpRequest
from pydantic import BaseModel, ConfigDict

from experiments.accounts.access import user_of
from experiments.display import Chart, Table
from experiments.models import Run
from experiments.runs.forms import PickingForm


class StudyParams(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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


P = TypeVar("P", bound=BaseModel)


class Study(ABC, Generic[P]):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    presets: ClassVar[dict[str, dict[str, Any]]] = {}
    """Other starting points than the defaults, which are the quick preset."""
    Params: type[P]

    @abstractmethod
    def plan(self, user: User, params: P) -> list[Run]:
        """Return unsaved runs, each with its `point`."""

    @abstractmethod
    def charts(self, params: P, findings: list[Finding]) -> list[Chart]: ...

    @abstractmethod
    def tables(self, params: P, findings: list[Finding]) -> list[Table]: ...

    def subject(self, params: P, runs: list[Run]) -> str:
        """Name the experiment."""
        return self.title

    def form(self, request: HttpRequest) -> PickingForm:
        preset = self.presets.get(request.GET.get("preset", ""))
        return PickingForm(self.Params, user_of(request), request.POST or None, initial=preset)
