"""The agent in BALROG's harness, whose game lacks some keys and observations of NLE."""
