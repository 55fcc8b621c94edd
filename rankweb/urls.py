from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from experiments.api import api
from experiments.home import home


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", content_type="text/plain")


handler404 = "rankweb.errors.not_found"
handler500 = "rankweb.errors.failed"

admin.autodiscover()
urlpatterns = [
    path("", home, name="home"),
    path("", include("experiments.accounts.urls")),
    path("datasets/", include("experiments.datasets.urls")),
    path("experiments/", include("experiments.studies.urls")),
    path("library/", include("experiments.library.urls")),
    path("runs/", include("experiments.runs.urls")),
    path("admin/", admin.site.urls),
    path("api/", api.urls),
    path("healthz", healthz),
]
