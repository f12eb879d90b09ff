"""The one exception that users see without a traceback."""


class InputError(Exception):
    """A setting or file is wrong. The message names it, what was found and what to do."""
