"""The analyzer and its models: `from tellstream.models import Analyzer`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .analyzer import Analyzer
    from .expiry import Expiry
    from .model import Model

__all__ = ["Analyzer", "Expiry", "Model"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that commands which analyse no game do not load Numba.
    if name in __all__:
        return getattr(import_module(f".{name.lower()}", __name__), name)
    raise AttributeError(name)
