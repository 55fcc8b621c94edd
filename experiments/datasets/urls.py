from typing import get_args

from django.urls import path

from experiments.datasets import uploading, views
from experiments.datasets.exports import Export
from experiments.models import Dataset
from experiments.web.deleting import confirm_delete
from experiments.web.sharing import set_sharing

urlpatterns = [
    path("", views.dataset_list, name="datasets"),
    path("upload", uploading.upload, name="upload"),
    path("upload/preview", uploading.preview),
    path("<int:pk>/", views.dataset_page, name="dataset"),
    path("<int:pk>/status", views.import_status, name="dataset-status"),
    path("<int:pk>/again", uploading.upload, name="read-again"),
    path("<int:pk>/again/preview", uploading.preview),
    path("<int:pk>/edit", views.edit, name="edit-dataset"),
    path("<int:pk>/share", set_sharing(Dataset), name="share-dataset"),
    path("<int:pk>/delete", confirm_delete(Dataset, then="datasets"), name="delete-dataset"),
    *(
        path(f"<int:pk>/export/{form}", views.export, {"form": form}, name=f"export-{form}")
        for form in get_args(Export)
    ),
]
