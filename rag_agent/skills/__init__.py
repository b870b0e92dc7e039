"""The hero's skills. None of them knows a particular species or kind of item."""
