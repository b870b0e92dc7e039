"""The published study, from an index to its tables and plots."""
