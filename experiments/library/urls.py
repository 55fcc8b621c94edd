from django.urls import path

from experiments.library import views
from experiments.library.forms import PosetForm, ReferenceForm
from experiments.models import Poset, ReferenceRanking
from experiments.web.deleting import confirm_delete

urlpatterns = [
    path("", views.entry_list, {"model": Poset}, name="library"),
    path("posets/new", views.editor, {"form_class": PosetForm}, name="new-poset"),
    path("posets/preview", views.preview, name="preview-poset"),
    path("posets/<int:pk>/", views.editor, {"form_class": PosetForm}, name="poset"),
    path("posets/<int:pk>/delete", confirm_delete(Poset, then="library"), name="delete-poset"),
    path("references/", views.entry_list, {"model": ReferenceRanking}, name="references"),
    path("references/new", views.editor, {"form_class": ReferenceForm}, name="new-reference"),
    path("references/<int:pk>/", views.editor, {"form_class": ReferenceForm}, name="reference"),
    path(
        "references/<int:pk>/delete",
        confirm_delete(ReferenceRanking, then="references"),
        name="delete-reference",
    ),
]
