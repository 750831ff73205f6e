"""The analyzer and its models: `from tellstream.models import Analyzer`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analyzer.analyzer import Analyzer
    from .analyzer.expiry import Expiry
    from .base.model import Model

__all__ = ["Analyzer", "Expiry", "Model"]
_HOMES = {"Analyzer": ".analyzer.analyzer", "Expiry": ".analyzer.expiry", "Model": ".base.model"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which analyse no game do not load Numba.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(name)
