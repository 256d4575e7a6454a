"""The exceptions. Each message names the cause and the remedy."""


class XelError(Exception):
    """Any failure of xel."""


class HomeError(XelError):
    """The home is missing or damaged."""


class InputError(XelError, ValueError):
    """An argument, an item or a model file is wrong, or over a limit."""


class LanguageError(InputError):
    """A model needs a language pack that the home lacks."""
