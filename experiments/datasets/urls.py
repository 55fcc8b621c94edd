from django.urls import path

from experiments.datasets import views
from experiments.deleting import confirm_delete
from experiments.models import Dataset

urlpatterns = [
    path("", views.dataset_list, name="datasets"),
    path("upload", views.upload, name="upload"),
    path("<int:pk>/", views.dataset_page, name="dataset"),
    path("<int:pk>/delete", confirm_delete(Dataset, then="datasets"), name="delete-dataset"),
]
