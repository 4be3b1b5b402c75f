"""Hypothesis, seeded and without a deadline."""

from hypothesis import given, settings

__all__ = ["given"]

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
