"""Benchmarks of the crawler and of retrieval."""
