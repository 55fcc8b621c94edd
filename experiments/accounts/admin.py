"""Where administrators add users and curators."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import Group, Permission, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from experiments.accounts.keys import new_sign_in_key

ROLES = {
    "user": "User: works with their own data",
    "curator": "Curator: also keeps the library of posets and reference rankings",
    "administrator": "Administrator: also manages accounts",
}


def role_of(user: User) -> str:
    return "administrator" if user.is_superuser else "curator" if user.is_staff else "user"


def give_role(user: User, role: str) -> None:
    user.is_staff, user.is_superuser = role != "user", role == "administrator"
    user.save()
    curating = Permission.objects.filter(content_type__model__in=["poset", "referenceranking"])
    user.user_permissions.set(curating if role == "curator" else [])


def _role_field() -> forms.Field:
    return forms.ChoiceField(choices=list(ROLES.items()), initial="user")


class NewUserForm(AdminUserCreationForm):  # type: ignore[type-arg]
    role = _role_field()


class UserForm(UserChangeForm):  # type: ignore[type-arg]
    role = _role_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = role_of(self.instance)

    def clean(self) -> None:
        super().clean()
        stays = self.cleaned_data.get("role") == "administrator" and self.cleaned_data["is_active"]
        others = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=self.instance.pk)
        if not stays and not others.exists():
            raise forms.ValidationError("There must always be an active administrator.")


admin.site.unregister([User, Group])


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    form, add_form = UserForm, NewUserForm
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active"]})]
    add_fieldsets = [
        (None, {"fields": ["username", "role", "usable_password", "password1", "password2"]})
    ]
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["is_active"]
    actions = ["make_links"]

    def role(self, user: User) -> str:
        return role_of(user)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        give_role(obj, form.cleaned_data["role"])

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Deactivating an account loses nothing; deleting it would take all that it owns."""
        return False

    @admin.action(description="Make one-time sign-in links", permissions=["change"])
    def make_links(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for user in chosen:
            link = request.build_absolute_uri(reverse("sign-in-link", args=[new_sign_in_key(user)]))
            self.message_user(request, f"{user}: {link}")
