"""The errors that stop a command with a message and no traceback."""


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the next step."""


class Unfinished(UserError):
    """Work stopped early, with nothing lost. The message says how to go on."""
