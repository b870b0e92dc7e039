"""Confidence intervals and tests, as pure functions."""
