"""Rank passages and lines for a query."""
