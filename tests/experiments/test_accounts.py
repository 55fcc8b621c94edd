import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from experiments.accounts import keys
from experiments.examples import set_up_new_store
from experiments.models import ApiToken, Poset, SignInKey

PASSWORD = "a long and unusual phrase"


def is_signed_in(client):
    return client.get("/account/").status_code == 200


def test_a_new_store_has_one_administrator_with_no_password(db, django_user_model):
    set_up_new_store()
    administrator = django_user_model.objects.get()
    assert administrator.is_superuser
    assert not administrator.has_usable_password()
    assert Poset.objects.filter(curated=True).exists()


def test_a_link_signs_in_once(user):
    link = f"/sign-in/{keys.new_sign_in_key(user)}"
    first, second = Client(), Client()
    first.get(link)
    assert "spent or too old" in second.get(link, follow=True).text
    assert (is_signed_in(first), is_signed_in(second)) == (True, False)


def test_an_old_link_does_not_sign_in(user, client):
    secret = keys.new_sign_in_key(user)
    SignInKey.objects.update(created=timezone.now() - timedelta(hours=25))
    client.get(f"/sign-in/{secret}")
    assert not is_signed_in(client)


def test_a_password_can_be_set_and_then_changed_only_with_itself(signed_in, user):
    signed_in.post("/account/", {"new_password1": PASSWORD, "new_password2": PASSWORD})
    signed_in.post("/account/", {"new_password1": PASSWORD * 2, "new_password2": PASSWORD * 2})
    fresh = Client()
    fresh.post("/sign-in/", {"username": user.username, "password": PASSWORD})
    assert is_signed_in(fresh)


def test_a_token_is_stored_hashed_and_can_be_revoked(api):
    secret = api.send("/tokens", {"name": "script"}).json()["token"]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in str(list(ApiToken.objects.values()))
    assert script.get("/api/openapi.json").status_code == 200
    api.send(f"/tokens/{api.fetch('/tokens')[0]['id']}", method="delete")
    assert script.get("/api/openapi.json").status_code == 401


def test_a_deactivated_user_s_token_stops_working(api, user):
    user.is_active = False
    user.save()
    assert api.get("/api/runs").status_code == 401


def test_a_session_cannot_post_to_the_api_from_another_site(user):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(user)
    answer = browser.post("/api/tokens", {"name": "x"}, content_type="application/json")
    assert answer.status_code == 403


def test_five_wrong_passwords_pause_the_account_but_not_its_links(user, client):
    user.set_password(PASSWORD)
    user.save()
    for guess in [*"abcde", PASSWORD]:
        answer = client.post("/sign-in/", {"username": user.username, "password": guess})
    assert (answer.status_code, is_signed_in(client)) == (429, False)
    client.get(f"/sign-in/{keys.new_sign_in_key(user)}")
    assert is_signed_in(client)


def test_an_administrator_adds_a_curator_who_keeps_the_library_only(admin_client, client):
    new = {"username": "keeper", "role": "curator", "usable_password": "false"}
    admin_client.post("/admin/auth/user/add/", new)
    chosen = {"action": "make_links", "_selected_action": keys.find_user("keeper").pk}
    page = admin_client.post("/admin/auth/user/", chosen, follow=True)
    client.get(re.search(r"/sign-in/[\w-]+", page.text)[0])
    assert client.get("/admin/experiments/poset/add/").status_code == 200
    assert client.get("/admin/auth/user/").status_code == 403


def test_the_last_administrator_cannot_step_down(admin_client, admin_user):
    change = {"username": admin_user.username, "role": "user", "is_active": "on"}
    page = admin_client.post(f"/admin/auth/user/{admin_user.pk}/change/", change)
    assert "always be an active administrator" in page.text
