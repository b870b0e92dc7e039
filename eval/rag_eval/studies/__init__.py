"""Studies: planning their games, forecasting them, and checking their scenarios."""
