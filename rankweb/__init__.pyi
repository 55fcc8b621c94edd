from .local import analyse, study
from .reports import Report

__all__ = ["Report", "analyse", "study"]
