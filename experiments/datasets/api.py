from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import File, Form, Query, Router, Schema, UploadedFile

from experiments.accounts.access import user_of
from experiments.datasets.services import create_dataset
from experiments.models import Dataset
from experiments.paging import PageOut, Paging, page_of
from inference.formats import ReadOptions

router = Router(tags=["datasets"])


class DatasetOut(Schema):
    id: int
    name: str
    created: datetime
    ready: bool
    error: str
    lists: str
    ranking_count: int
    item_count: int


@router.post("", response=DatasetOut)
def upload_dataset(
    request: HttpRequest, file: File[UploadedFile], options: Form[ReadOptions]
) -> Dataset:
    return create_dataset(user_of(request), file.read(), file.name or "", options)


@router.get("", response=PageOut[DatasetOut])
def list_datasets(request: HttpRequest, paging: Query[Paging]) -> Any:
    return page_of(Dataset.visible_to(request.user).defer("report"), paging)


@router.get("/{int:pk}", response=DatasetOut)
def get_dataset(request: HttpRequest, pk: int) -> Dataset:
    return Dataset.find(request.user, pk)
