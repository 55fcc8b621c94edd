"""Where curators keep the library of posets and reference rankings."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from experiments.accounts.access import user_of
from experiments.library import services
from experiments.library.forms import PosetForm, ReferenceForm
from experiments.library.recipes import RecipeParams
from experiments.models import Poset, ReferenceRanking
from experiments.models.base import with_tag
from experiments.schemas import validated
from experiments.web.forms import SchemaForm
from inference.errors import InputError
from inference.posets import MAX_ITEMS


class TagFilter(admin.SimpleListFilter):
    title = parameter_name = "tag"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        lists = model_admin.get_queryset(request).exclude(tags="").values_list("tags", flat=True)
        return sorted({(tag, tag) for tags in lists for tag in tags.split(", ")})

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(with_tag(tag)) if (tag := self.value()) else queryset


class SizeFilter(admin.SimpleListFilter):
    title, parameter_name = "number of items", "items"
    bands = {
        "1 to 10": (1, 10),
        "11 to 30": (11, 30),
        "31 to 100": (31, 100),
        "Over 100": (101, MAX_ITEMS),
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        return [(band, band) for band in self.bands]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        band = self.bands.get(self.value() or "")
        return queryset.filter(size__range=band) if band else queryset


class DuplicateFilter(admin.SimpleListFilter):
    title = parameter_name = "duplicates"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        return [("yes", "Same order as another")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        twins = Poset.visible_to(request.user).filter(fingerprint=OuterRef("fingerprint"))
        return (
            queryset.filter(Exists(twins.exclude(pk=OuterRef("pk")))) if self.value() else queryset
        )


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ImportForm(forms.Form):
    chosen = forms.Field(
        label="Files",
        widget=ManyFiles,
        help_text="Each is one poset (an edge list, an adjacency matrix, or lines of a > b > c), "
        "or JSON Lines with a poset on each line, as the export writes.",
    )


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
    fields = ["name", "text", "file", "diagram", "description", "tags", "curated"]
    readonly_fields = ["diagram"]
    list_display = ["name", "size", "poset_class", "tags", "curated", "owner"]
    list_filter = ["curated", "poset_class", SizeFilter, TagFilter, DuplicateFilter]
    actions = [*EntryAdmin.actions, "export"]

    def diagram(self, poset: Poset) -> str:
        return render_to_string("admin/poset_diagram.html")

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        twins = self.get_queryset(request).filter(fingerprint=obj.fingerprint).exclude(pk=obj.pk)
        if twin := twins.first():
            self.message_user(request, f"It is the same poset as “{twin}”.", messages.WARNING)

    @admin.action(description="Export as JSON Lines")
    def export(self, request: HttpRequest, chosen: QuerySet[Poset]) -> HttpResponseBase:
        return services.export(chosen)

    def get_urls(self) -> list[URLPattern]:
        pages = {"import": self.import_files, "generate": self.generate}
        own = [
            path(f"{name}/", self.admin_site.admin_view(view), name=f"{name}-posets")
            for name, view in pages.items()
        ]
        return own + super().get_urls()

    def import_files(self, request: HttpRequest) -> HttpResponse:
        form = ImportForm(request.POST or None, request.FILES or None)
        files = request.FILES.getlist("chosen")
        return self._add_many(request, "Import posets", form, lambda: services.posets_in(files))

    def generate(self, request: HttpRequest) -> HttpResponse:
        form = SchemaForm(RecipeParams, request.POST or None)
        return self._add_many(
            request,
            "Generate posets by the paper's recipe",
            form,
            lambda: services.generated(validated(RecipeParams, form.values())),
        )

    def _add_many(
        self, request: HttpRequest, title: str, form: forms.Form, make: Callable[[], list[Poset]]
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if form.is_valid():
            try:
                made = make()
            except InputError as error:
                form.add_error(None, str(error))
            else:
                added = services.add_new(user_of(request), made, "curated" in request.POST)
                report = (
                    f"Added: {len(added):,}. Left out as duplicates: {len(made) - len(added):,}."
                )
                self.message_user(request, report)
                return redirect("admin:experiments_poset_changelist")
        context = self.admin_site.each_context(request) | {"title": title, "form": form}
        return render(request, "admin/add_posets.html", context)
