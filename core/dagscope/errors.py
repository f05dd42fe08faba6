"""The one exception that dagscope raises on purpose."""


class InputError(ValueError):
    """The data or the settings cannot be used. The message names the cause and, if any, the remedy."""
