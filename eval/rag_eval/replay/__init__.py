"""Replay a recorded game, as a web page that opens from disk or as a ttyrec."""
