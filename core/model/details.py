"""A method's own results, as named attributes that are saved with its model."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields, replace
from typing import TypeVar

from ..errors import PcaError
from .linear import Model

D = TypeVar("D", bound="Details")


@dataclass(frozen=True)
class Details:
    """A subclass's fields hold JSON values. One that is added later needs a default."""

    @classmethod
    def of(cls: type[D], model: Model) -> D:
        names = [field.name for field in fields(cls) if field.name in model.details]
        try:
            return cls(**{name: model.details[name] for name in names})
        except TypeError:
            raise PcaError(
                f"This {model.method} model lacks some of its details: fit it again."
            ) from None

    def added_to(self, model: Model) -> Model:
        return replace(model, details={**model.details, **asdict(self)})
