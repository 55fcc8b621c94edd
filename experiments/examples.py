"""What a new store starts with: an administrator, and examples so that the first click works."""

from django.contrib.auth.models import User
from django.db import transaction

from experiments.datasets.services import create_dataset
from experiments.drinks import DRINKS, EXAMPLE_FILE, example_content
from experiments.models import Poset, ReferenceRanking
from inference.formats import ReadOptions
from inference.posets import parse_poset

POSETS = [
    (
        "Breakfast drinks",
        "One person's partial preferences. Try it against the reference ranking “Drinks”.",
        "Tea > Coffee > Cola\nTea > Hot chocolate > Milk\nWater > Cola\nOrange juice > Lemonade\n"
        "Coffee > Milk",
    ),
    ("Diamond", "A best, a worst, and two left open between them.", "a > b > d\na > c > d"),
    (
        "Fence of ten",
        "A zigzag. At phi = 1 its rankings are the alternating permutations.",
        "\n".join(f"{n} > {m}" for n in range(1, 10, 2) for m in (n - 1, n + 1) if m),
    ),
]


def _add_example_dataset() -> None:
    options = ReadOptions(lists="top")
    dataset = create_dataset(None, example_content(), EXAMPLE_FILE, options, "Favourite drinks")
    dataset.description = (
        "Synthetic: 600 top-4 lists, drawn from three groups with different tastes."
    )
    dataset.shared = True
    dataset.save()


@transaction.atomic
def set_up_new_store() -> None:
    User.objects.create_superuser("admin")  # with no password, only a sign-in link opens it
    example = {"curated": True, "tags": "example"}
    ReferenceRanking.objects.create(name="Drinks", items=DRINKS, **example)
    for name, description, text in POSETS:
        poset = Poset(name=name, description=description, **example)
        poset.order = parse_poset(text)
        poset.save()
    _add_example_dataset()
