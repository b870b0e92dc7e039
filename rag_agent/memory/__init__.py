"""What the agent remembers. It is built only from the keys typed and the game's replies."""
