from datetime import datetime
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from experiments.accounts.access import user_of
from experiments.datasets import exports, previews, services
from experiments.models import Dataset
from experiments.models.base import NAME_LENGTH, one_line
from experiments.schemas import Text
from experiments.web.paging import PageOut, Paging, page_of
from inference.errors import InputError
from inference.formats import ReadOptions

router = Router(tags=["datasets"])


class DatasetOut(Schema):
    id: int
    name: str
    description: str
    file_name: str
    created: datetime
    shared: bool
    ready: bool
    error: str
    lists: str
    ranking_count: int
    item_count: int


class DatasetDetail(DatasetOut):
    options: dict[str, Any]
    report: dict[str, Any]

    @staticmethod
    def resolve_report(dataset: Dataset, context: dict[str, Any]) -> Any:
        """Notes may quote any cell of the file, so others get the summary alone."""
        own = dataset.owner_id == context["request"].user.pk
        return dataset.report if own else {"summary": dataset.report.get("summary")}


class PreviewOut(Schema):
    report: dict[str, Any] | None
    question: dict[str, Any] | None = Field(description="An option to set, and its choices.")
    error: str
    partial: bool = Field(description="The file is big, and only its two ends were read.")
    needs_lists: bool


class DatasetChange(Schema):
    model_config = {"extra": "forbid"}

    name: Text | None = Field(None, min_length=1, max_length=NAME_LENGTH)
    description: Text | None = None
    shared: bool | None = None


def _refuse_unknown_fields(request: HttpRequest) -> None:
    """A mistyped option would otherwise be dropped in silence, and the file misread."""
    for name in request.POST.keys() - {*ReadOptions.model_fields, "name", "csrfmiddlewaretoken"}:
        raise InputError(f"{name[:60]}: There is no such setting.")


@router.post("", response=DatasetDetail)
def upload_dataset(
    request: HttpRequest,
    file: File[UploadedFile],
    options: Form[ReadOptions],
    name: Form[str] = "",
    items: File[UploadedFile | None] = None,
) -> Dataset:
    """Store a file of rankings, and optionally a table of `items`. A worker reads a big file."""
    _refuse_unknown_fields(request)
    content, item_file = services.content_of(file), services.content_of(items) if items else None
    return services.create_dataset(
        user_of(request), content, file.name or "", options, name, item_file
    )


@router.post("/preview", response=PreviewOut)
def preview_dataset(
    request: HttpRequest, file: File[UploadedFile], options: Form[ReadOptions]
) -> previews.Preview:
    """Show how a file would be read, and store nothing."""
    _refuse_unknown_fields(request)
    return previews.preview(services.content_of(file), file.name or "", options)


@router.get("", response=PageOut[DatasetOut])
def list_datasets(request: HttpRequest, paging: Query[Paging]) -> Any:
    return page_of(Dataset.visible_to(request.user).defer("report"), paging)


@router.get("/{int:pk}", response=DatasetDetail)
def get_dataset(request: HttpRequest, pk: int) -> Dataset:
    return Dataset.find(request.user, pk)


@router.patch("/{int:pk}", response=DatasetDetail)
def change_dataset(request: HttpRequest, pk: int, change: DatasetChange) -> Dataset:
    dataset = Dataset.find(request.user, pk, to_change=True)
    values = change.model_dump(exclude_none=True)
    for field, value in values.items():
        setattr(dataset, field, one_line(value) if field == "name" else value)
    dataset.save(update_fields=list(values))
    return dataset


@router.delete("/{int:pk}", response={204: None})
def delete_dataset(request: HttpRequest, pk: int) -> Status[None]:
    Dataset.find(request.user, pk, to_change=True).delete()
    return Status(204, None)


@router.post("/{int:pk}/again", response=DatasetDetail)
def read_again(request: HttpRequest, pk: int, options: ReadOptions) -> Dataset:
    """Read the stored file as a new dataset, with these options laid over the earlier ones."""
    dataset = Dataset.find(request.user, pk, to_change=True)
    merged = dataset.options | options.model_dump(exclude_unset=True)
    return services.read_again(dataset, ReadOptions(**merged))


@router.post("/{int:pk}/items", response=DatasetDetail)
def set_item_file(request: HttpRequest, pk: int, items: File[UploadedFile]) -> Dataset:
    """Give the items longer names and attributes."""
    dataset = Dataset.find(request.user, pk, to_change=True)
    services.set_item_file(dataset, services.content_of(items))
    return dataset


@router.get("/{int:pk}/export/{form}")
def export_dataset(request: HttpRequest, pk: int, form: exports.Export) -> StreamingHttpResponse:
    return exports.export(request.user, pk, form)
