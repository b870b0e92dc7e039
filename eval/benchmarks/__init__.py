"""Measurements of the product itself. In a clone, list them with `python -m benchmarks`."""
