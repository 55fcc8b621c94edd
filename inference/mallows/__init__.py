"""Learning Mallows models from partial preferences."""

from inference.mallows.fit import MallowsFit, fit_mallows
from inference.mallows.forecast import MallowsForecast, mallows_forecast
from inference.mallows.model import MallowsModel

__all__ = ["MallowsFit", "MallowsForecast", "MallowsModel", "fit_mallows", "mallows_forecast"]
