"""Questions that any fitted model answers, and the comparison of models."""

from inference.questions.asking import Answer, Chance, ask
from inference.questions.comparison import Comparison, Standing, compare_models
from inference.questions.prediction import Prediction, predict
from inference.questions.simulation import Simulation, simulate
from inference.questions.tally import Tally

__all__ = [
    "Answer",
    "Chance",
    "Comparison",
    "Prediction",
    "Simulation",
    "Standing",
    "Tally",
    "ask",
    "compare_models",
    "predict",
    "simulate",
]
