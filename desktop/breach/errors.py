"""Failures that are told to the user in one sentence, with no traceback."""


class BreachError(Exception):
    """Something on this machine failed. The message says what, and what to do."""


class InputError(BreachError, ValueError):
    """The user's row, setting or file is at fault. The message says how."""
