"""A model: named files, and a version that is the hash of them all."""

import hashlib
import io
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
import numpy as np

MODEL_FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parents[1] / "weights"

Parts = dict[str, bytes]
T = TypeVar("T")


class ModelError(ValueError):
    """A model that is missing, damaged, or in a format that this release does not read."""


class _Manifest(msgspec.Struct):
    format: int
    version: str
    parts: list[str]


class Model:
    """Immutable. `parts` maps a relative file name to its bytes; none is ever a pickle."""

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        self.parts: Mapping[str, bytes] = dict(sorted(parts.items()))
        self.digests: Mapping[str, str] = {name: hashlib.sha256(data).hexdigest() for name, data in self.parts.items()}
        digest = hashlib.sha256()
        for name, of_part in self.digests.items():
            digest.update(_inside(name).encode() + b"\0" + bytes.fromhex(of_part))
        self.version = digest.hexdigest()[:12]
        self._derived: dict[Callable[..., Any], Any] = {}

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Reads a folder written by `save` or `tellstream train`."""
        folder = Path(folder)
        try:
            manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
            if manifest.format != MODEL_FORMAT:
                raise ModelError(f"{folder} holds model format {manifest.format}; this release reads {MODEL_FORMAT}")
            model = cls({name: (folder / _inside(name)).read_bytes() for name in manifest.parts})
        except (OSError, msgspec.DecodeError) as error:
            raise ModelError(f"{folder} is not a model folder: {error}") from None
        if model.version != manifest.version:
            raise ModelError(f"{folder} does not match its {MANIFEST}: a file was changed or only partly written")
        return model

    @staticmethod
    @cache
    def shipped() -> "Model":
        """The model that comes with the package."""
        return Model.load(SHIPPED)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.parts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        (folder / MANIFEST).write_bytes(
            msgspec.json.encode(_Manifest(MODEL_FORMAT, self.version, list(self.parts))) + b"\n"
        )

    def with_parts(self, parts: Mapping[str, bytes]) -> "Model":
        """A new model with these parts added or replaced."""
        return Model({**self.parts, **parts})

    def with_folder(self, prefix: str, files: Mapping[str, bytes]) -> "Model":
        """A new model in which `files` are all that lies under `prefix`."""
        kept = {name: data for name, data in self.parts.items() if not name.startswith(f"{prefix}/")}
        return Model(kept | {f"{prefix}/{name}": data for name, data in files.items()})

    def folder(self, prefix: str) -> dict[str, bytes]:
        """The parts under `prefix`, by the rest of their names."""
        start = f"{prefix}/"
        return {name.removeprefix(start): data for name, data in self.parts.items() if name.startswith(start)}

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """The arrays of a part that `pack_arrays` wrote. One that an older model lacks comes from the shipped one."""
        if (data := self.parts.get(name) or self.shipped().parts.get(name)) is None:
            raise ModelError(f"the model has no part {name}")
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as saved:
                return {key: np.array(saved[key], order="C") for key in saved.files}
        except Exception as error:
            raise ModelError(f"the model's part {name} is damaged: {error}") from None

    def derived(self, build: Callable[["Model"], T]) -> T:
        """`build(self)`, computed once for this model."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return self._derived[build]

    def drop_derived(self) -> None:
        """Frees what `derived` has built, once nothing else uses it."""
        self._derived = {}


def pack_arrays(**arrays: Any) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def _inside(name: str) -> str:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise ModelError(f"the model's part {name!r} lies outside its folder")
    return name
