"""Run a language model, here or on an OpenAI-compatible server."""
