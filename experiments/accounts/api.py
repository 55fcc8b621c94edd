from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema, Status

from experiments.accounts import keys
from experiments.accounts.access import user_of
from experiments.models import ApiToken

router = Router(tags=["tokens"])


class TokenIn(Schema):
    name: str


class TokenOut(Schema):
    id: int
    name: str
    created: datetime


@router.get("", response=list[TokenOut])
def list_tokens(request: HttpRequest) -> Any:
    return ApiToken.objects.filter(user=user_of(request)).order_by("-pk")


@router.post("")
def create_token(request: HttpRequest, body: TokenIn) -> dict[str, str]:
    """The token is shown this once."""
    return {"token": keys.new_api_token(user_of(request), body.name)}


@router.delete("/{int:pk}", response={204: None})
def revoke_token(request: HttpRequest, pk: int) -> Any:
    keys.revoke_api_token(user_of(request), pk)
    return Status(204, None)
