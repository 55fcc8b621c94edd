"""Finding posets and reference rankings, for their page and the API."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Field, Schema

from experiments.models.base import with_tag, with_words
from experiments.models.library import LibraryEntry
from experiments.schemas import Text


class LibrarySearch(Schema):
    q: Text = Field("", description="Words in the name, description or tags.")
    tag: Text = ""
    curated: bool | None = None


def find_entries[Entry: LibraryEntry](
    model: type[Entry], user: User, search: LibrarySearch
) -> QuerySet[Entry]:
    entries = model.visible_to(user).filter(with_words(search.q, "name", "description", "tags"))
    if search.tag:
        entries = entries.filter(with_tag(search.tag))
    if search.curated is not None:
        entries = entries.filter(curated=search.curated)
    return entries.defer(*model.BULKY)
