"""Learning Mallows models from partial preferences.

Start at `fit`. It sorts `people` by what they said, and has `search` climb their `likelihood`,
whose terms come from `closed_forms`, `lattices` or `solver_calls`.
"""

from inference.mallows.fit import MallowsFit, fit_mallows
from inference.mallows.forecast import MallowsForecast, mallows_forecast
from inference.mallows.model import MallowsModel

__all__ = ["MallowsFit", "MallowsForecast", "MallowsModel", "fit_mallows", "mallows_forecast"]
