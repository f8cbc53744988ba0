"""The base of every result object: frozen, with named fields, and readable when displayed."""

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any, dataclass_transform

import numpy as np

_MOST_VALUES_SHOWN = 9


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Result:
    """Subclasses become frozen dataclasses. Large arrays display as their shape."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, repr=False, eq=False)(cls)

    def _summaries(self: Any) -> dict[str, str]:
        return {f.name: _summary(getattr(self, f.name)) for f in fields(self) if f.repr}

    def __repr__(self) -> str:
        parts = (f"{name}={text}" for name, text in self._summaries().items())
        return f"{type(self).__name__}({', '.join(parts)})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td><code>.{name}</code></td><td style="text-align:left">{escape(text)}</td></tr>'
            for name, text in self._summaries().items()
        )
        title = f'<tr><th colspan="2" style="text-align:left">{type(self).__name__}</th></tr>'
        return f'<table class="tex2jax_ignore mathjax_ignore">{title}{rows}</table>'


class Outcome(Result):
    """A result that can fail as a whole. Its `reason` says why, and is None if it did not."""

    reason: str | None = field(default=None, kw_only=True)

    @property
    def found(self) -> bool:
        """Whether there is an answer."""
        return self.reason is None

    def _summaries(self) -> dict[str, str]:
        return {"found": repr(self.found), **super()._summaries()}


def _summary(value: object) -> str:
    if isinstance(value, np.ndarray):
        if 0 < value.size <= _MOST_VALUES_SHOWN:
            return " ".join(np.array2string(value, precision=4, separator=", ").split())
        if value.dtype == bool:
            return f"<{np.count_nonzero(value)} of {value.size} true>"
        return f"<{'×'.join(map(str, value.shape))} {value.dtype.name}>"
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        brief = len(value) <= _MOST_VALUES_SHOWN and all(map(np.isscalar, value))
        return f"({', '.join(map(_summary, value))})" if brief else f"<{len(value)} items>"
    return repr(value)
