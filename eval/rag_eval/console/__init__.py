"""The console: a local web page on which a person watches and steers one live game."""
