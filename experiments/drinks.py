"""The example dataset: synthetic favourite drinks."""

from inference.formats import preflib_pieces
from inference.plackett_luce import simulate_mixture

EXAMPLE_FILE = "drinks.soi"
DRINKS = ["Coffee", "Tea", "Water", "Orange juice", "Cola", "Hot chocolate", "Lemonade", "Milk"]
GROUP_WEIGHTS = [  # of DRINKS, for three groups of people
    [16, 7, 3, 2, 1, 2, 0.6, 1],
    [0.5, 1, 2, 7, 14, 2, 9, 1],
    [0.7, 4, 1, 2, 0.5, 14, 1, 8],
]


def example_content() -> bytes:
    rankings, _ = simulate_mixture(GROUP_WEIGHTS, 600, shares=[5, 3, 2], length=4, items=DRINKS)
    return "".join(preflib_pieces(rankings)).encode()
