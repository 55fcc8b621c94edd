from django.urls import path, re_path

from experiments.models import Run
from experiments.runs import launching, views
from experiments.web.deleting import confirm_delete
from experiments.web.sharing import set_sharing

urlpatterns = [
    path("", views.run_list, name="runs"),
    re_path(r"^export\.(?P<suffix>csv|json)$", views.export, name="export-runs"),
    path("compare", views.compare, name="compare-runs"),
    path("new/", launching.choose_kind, name="choose-kind"),
    path("items", launching.item_buttons, name="item-buttons"),
    path("new/<slug:kind_name>", launching.launch, name="launch"),
    path("new/<slug:kind_name>/forecast", launching.forecast, name="forecast"),
    path("new/<slug:kind_name>/on/<int:dataset_id>", launching.analyse, name="analyse"),
    path("<int:pk>/", views.run_page, name="run"),
    path("<int:pk>/status", views.run_status, name="run-status"),
    path("<int:pk>/tables/<slug:name>", views.whole_table, name="run-table"),
    path("<int:pk>/files/<str:file_name>", views.download, name="run-file"),
    path("<int:pk>/cancel", views.cancel, name="cancel-run"),
    path("<int:pk>/repeat", views.repeat, name="repeat-run"),
    path("<int:pk>/annotate", views.annotate, name="annotate-run"),
    path("<int:pk>/describe", views.describe, name="describe-run"),
    path("<int:pk>/products/<int:index>", views.keep, name="keep-product"),
    path("<int:pk>/share", set_sharing(Run), name="share-run"),
    path("<int:pk>/delete", confirm_delete(Run, then="runs"), name="delete-run"),
]
