"""Where curators keep the library of posets and reference rankings."""

from collections.abc import Iterable
from typing import Any, ClassVar

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from experiments.library.forms import PosetForm, ReferenceForm
from experiments.models import Poset, ReferenceRanking
from experiments.models.base import with_tag


class TagFilter(admin.SimpleListFilter):
    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        lists = model_admin.get_queryset(request).exclude(tags="").values_list("tags", flat=True)
        return sorted({(tag, tag) for tags in lists for tag in tags.split(", ")})

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(with_tag(tag)) if (tag := self.value()) else queryset


class EntryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    fields = ["name", "text", "description", "tags", "curated"]
    list_display = ["name", "size", "tags", "curated", "owner"]
    list_filter: ClassVar[Any] = ["curated", TagFilter]
    list_select_related = ["owner"]
    search_fields = ["name", "description", "tags", "items"]
    actions: Any = ["mark_curated", "unmark_curated"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Not even an administrator sees other users' private entries."""
        return self.model.visible_to(request.user)  # type: ignore[no-any-return]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.owner = obj.owner or request.user
        obj.save()

    @admin.action(description="Mark as curated", permissions=["change"])
    def mark_curated(self, request: HttpRequest, chosen: QuerySet[Any]) -> None:
        self.message_user(request, f"{chosen.update(curated=True)} marked as curated.")

    @admin.action(description="Take out of the curated library", permissions=["change"])
    def unmark_curated(self, request: HttpRequest, chosen: QuerySet[Any]) -> None:
        chosen.filter(owner=None).update(owner=request.user)  # or nobody could see them
        self.message_user(request, f"{chosen.update(curated=False)} taken out of the library.")


@admin.register(ReferenceRanking)
class ReferenceAdmin(EntryAdmin):
    form = ReferenceForm


@admin.register(Poset)
class PosetAdmin(EntryAdmin):
    form = PosetForm
    fields = ["name", "text", "diagram", "description", "tags", "curated"]
    readonly_fields = ["diagram"]

    def diagram(self, poset: Poset) -> str:
        return render_to_string("admin/poset_diagram.html")
