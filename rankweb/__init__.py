"""The Django project and the `rankweb` command. Programs may call the names below."""

lazy from rankweb.local import analyse, study
lazy from rankweb.reports import Report

__all__ = ["Report", "analyse", "study"]
