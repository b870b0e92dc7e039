"""What a player sees, as typed values, and the answering of the prompts that a command opens."""
