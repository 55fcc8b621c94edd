"""What the kinds of run about a poset share: the query, its checks, and its diagram."""

from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import ByteSize, Field, StrictInt, model_validator

from experiments.kinds.base import BaseParams, Job, Kind
from experiments.schemas import Advanced, Hidden, Picks
from inference import posets
from inference.phrases import some_relations

Item = StrictInt | str
Relations = list[tuple[Item, Item]]
Number = Annotated[float, Field(strict=True)]

EXAMPLE_QUERY = {"reference": ["tea", "coffee", "milk"], "edges": [["milk", "tea"]], "phi": 0.8}
_APP_ONLY = ("id", "m", "edges")


class QueryParams(BaseParams):
    """A poset, a reference ranking and a model."""

    edges: Annotated[Relations, Picks("poset")] = Field(
        title="Poset", description="What a ranking must keep: a > b says that a ranks above b."
    )
    reference: Annotated[list[Item] | None, Picks("reference")] = Field(
        default=None,
        title="Reference ranking",
        description="The order that people tend to agree on. If you leave it empty, it is the "
        "poset's items in order of first appearance.",
    )
    phi: Number | list[Number] | None = Field(
        default=None,
        title="Spread (phi)",
        description="Near 0, everyone follows the reference ranking; at 1, every ranking is "
        "equally likely. A list such as [1, 0.5, 0.9] gives each item its own.",
        examples=[0.5],
    )
    insertion: Annotated[list[list[Number]] | None, Advanced()] = Field(
        default=None,
        title="Insertion table",
        description="In place of phi: for each item, its chance of each position among those "
        "before it, top first, as in [[1], [0.3, 0.7], [0.1, 0.2, 0.7]].",
    )
    time_limit: Annotated[float, Advanced()] = Field(
        default=posets.DEFAULT_TIME_LIMIT,
        gt=0,
        le=7 * 86_400,
        description="In seconds. What cannot be exact in this time is estimated.",
    )
    memory_limit: Annotated[ByteSize | None, Hidden()] = Field(default=None, gt=0)
    m: Annotated[StrictInt | None, Hidden()] = Field(default=None, ge=1)
    id: Annotated[Item | float | None, Hidden()] = None

    @model_validator(mode="before")
    @classmethod
    def _drop_notes(cls, values: Any) -> Any:
        """Query files often carry other keys. One that may be a misspelt setting is refused."""
        if not isinstance(values, dict) or values.keys() <= cls.model_fields.keys():
            return values
        missing = cls.model_fields.keys() - values.keys()
        return {
            key: value
            for key, value in values.items()
            if key in cls.model_fields or get_close_matches(key.lower(), missing, cutoff=0.75)
        }

    @model_validator(mode="after")
    def _needs_one_reference(self) -> Self:
        if self.reference is None and self.m is None:
            if any(type(item) is int for edge in self.edges for item in edge):
                raise ValueError("Numbered items need m, the number of items, or a reference")
        elif self.reference is not None and self.m not in (None, len(self.reference)):
            raise ValueError(f"m is {self.m}, but the reference has {len(self.reference)} items")
        return self

    @property
    def order(self) -> list[Item] | int | None:
        """The reference ranking as the library takes it."""
        return self.m if self.reference is None else self.reference

    def arguments(self, job: Job) -> dict[str, Any]:
        """Return the library's keywords, all but the poset."""
        memory = min(filter(None, (self.memory_limit, job.memory_limit)), default=None)
        granted = {"threads": job.threads, "memory_limit": memory, "progress": job.progress}
        own = {name: value for name, value in vars(self).items() if name not in _APP_ONLY}
        return own | granted | {"reference": self.order}


class SolverParams(QueryParams):
    method: Annotated[posets.MethodName, Advanced()] = Field(
        default="auto",
        description="auto takes the cheapest exact method, or else estimates; exact never "
        "estimates. Any other choice forces that method.",
    )


class PosetKind[Q: QueryParams](Kind[Q]):
    """A kind whose main poset is `edges`."""

    poset_keyword = "poset"
    """What the library's function calls that poset."""

    def check(self, params: Q, job: Job) -> None:
        posets.check_query(params.edges, params.order, phi=params.phi, insertion=params.insertion)

    def subject(self, params: Q) -> str:
        if params.id is not None:
            return str(params.id)
        return some_relations(params.edges) or "no relations"

    def keywords(self, settings: dict[str, Any]) -> dict[str, Any]:
        named = {self.poset_keyword: settings["edges"], "reference": settings.get("m")}
        rest = {name: value for name, value in settings.items() if name not in _APP_ONLY}
        return {name: value for name, value in (named | rest).items() if value is not None}


def as_poset(edges: Relations, params: QueryParams) -> posets.Poset:
    """Return relations as a poset over all the reference's items, for its diagram."""
    items = params.reference or range(params.m or 0)
    relations = ((str(above), str(below)) for above, below in edges)
    return posets.Poset.from_relations(relations, map(str, items))


def describe_model(params: QueryParams) -> str:
    if params.insertion is not None:
        return "your insertion table"
    if isinstance(params.phi, list):
        return "the generalised Mallows model"
    return f"the Mallows model with phi = {params.phi:.12g}"
