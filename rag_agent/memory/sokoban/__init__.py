"""Solves Sokoban from the map alone."""
