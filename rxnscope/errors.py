"""The errors rxnscope raises on purpose. Their text is written for a chemist."""


class RxnscopeError(Exception):
    """Base of the family: the command and the app show these without a traceback."""


class ReactionError(RxnscopeError):
    """One reaction cannot be used. In a file, this costs one row."""


class InputError(RxnscopeError):
    """A whole file, or an option, cannot be used."""


class StorageError(RxnscopeError):
    """A shipped asset or the user's data folder is missing, damaged or cannot be written."""
