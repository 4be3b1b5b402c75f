"""Diff, statistics and verdict: pure functions."""
