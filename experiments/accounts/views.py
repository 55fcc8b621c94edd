from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from experiments.accounts import keys
from experiments.accounts.access import user_of
from experiments.models import ApiToken

_BY_LINK = "signed_in_by_link"


@login_not_required
@require_GET
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := keys.spend_sign_in_key(secret):
        login(request, user, "django.contrib.auth.backends.ModelBackend")
        request.session[_BY_LINK] = True
    elif not request.user.is_authenticated:
        messages.error(request, "That link is spent or too old. `rankweb login` prints a new one.")
    return redirect("home")


def account(request: HttpRequest, new_token: str = "") -> HttpResponse:
    """Set a password, and list API tokens. A sign-in link stands in for a forgotten password."""
    user = user_of(request)
    trusted = request.session.get(_BY_LINK) or not user.has_usable_password()
    posted = request.POST if "new_password1" in request.POST else None
    form = (SetPasswordForm if trusted else PasswordChangeForm)(user, posted)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("account")
    tokens = ApiToken.objects.filter(user=user).order_by("-pk")
    context = {"form": form, "tokens": tokens, "new_token": new_token}
    return render(request, "accounts/account.html", context)


@require_POST
@never_cache
def create_token(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("name", "").strip() or "Unnamed"
    return account(request, keys.new_api_token(user_of(request), name))


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    keys.revoke_api_token(user_of(request), pk)
    messages.success(request, "The token is revoked.")
    return redirect("account")
