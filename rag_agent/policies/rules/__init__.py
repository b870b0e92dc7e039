"""The written rules. Start with `priorities`, which is the whole strategy as one ordered list."""
