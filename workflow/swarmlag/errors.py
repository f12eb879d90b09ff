"""The one exception that users see without a traceback, and how it reaches the screen."""


class InputError(Exception):
    """A setting or file is wrong. The message names it, what was found and what to do."""


# Starts of the lines that the workflow and its jobs print for `swarmlag run` to pick up.
ERROR = "Error: "
FOLDER = "Study folder: "
