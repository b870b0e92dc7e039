"""Errors, files and settings, which every other package uses."""
