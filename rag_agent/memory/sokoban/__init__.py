"""Solves Sokoban from the map alone. `solver.plan_pushes` is the way in."""
