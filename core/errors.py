"""The errors that users see. Their text says what is wrong, where, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class PcaError(Exception):
    """The request cannot be carried out."""


class Cancelled(PcaError):
    """The user stopped the run."""

    def __init__(self, message: str = "Cancelled. No file was written.") -> None:
        super().__init__(message)


@contextmanager
def speaking_of(parameter: str, instead_of: str) -> Iterator[None]:
    """For a parameter that is read by the code of another."""
    try:
        yield
    except PcaError as error:
        raise PcaError(str(error).replace(instead_of, parameter, 1)) from None
