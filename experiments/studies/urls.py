from django.urls import path

from experiments.models import Experiment
from experiments.studies import views
from experiments.studies.services import ACTIONS
from experiments.web.deleting import confirm_delete
from experiments.web.sharing import set_sharing

urlpatterns = [
    path("", views.experiment_list, name="experiments"),
    path("new/<slug:study_name>", views.start, name="start-study"),
    path("<int:pk>/", views.experiment_page, name="experiment"),
    *(
        path(f"<int:pk>/{action}", views.act, {"action": action}, name=f"{action}-experiment")
        for action in ACTIONS
    ),
    path("<int:pk>/share", set_sharing(Experiment), name="share-experiment"),
    path(
        "<int:pk>/delete", confirm_delete(Experiment, then="experiments"), name="delete-experiment"
    ),
]
