"""The errors that users see. Their text says what is wrong, where, and what to do."""


class PcaError(Exception):
    """The request cannot be carried out."""


class Cancelled(PcaError):
    """The user stopped the run."""

    def __init__(self, message: str = "Cancelled. No file was written.") -> None:
        super().__init__(message)
