"""The arms of an experiment: what each one retrieves for a query."""
