"""Figures computed from the results and records of games."""
