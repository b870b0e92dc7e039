"""Turn the results and records of a run into figures."""
