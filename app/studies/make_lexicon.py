"""Rebuilds the shipped profile model together with its lexicon: `python -m tellstream.app.studies.make_lexicon`.

It needs `onnxruntime` and `tokenizers`, which nothing else does.
"""

from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TextIO

import click
import numpy as np

from ...models.studies.oneshot.distil import distil
from ...models.studies.oneshot.train import fit_profiler
from ..cli.options import FOLDER
from .people import read_study

_BATCH = 128


class Encoder:
    """A mean-pooled BERT sentence encoder in ONNX."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = import_module("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self._session = import_module("onnxruntime").InferenceSession(folder / "onnx" / "model_quantized.onnx")

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        pieces = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        by_length, vectors = defaultdict(list), {}
        for row, ids in enumerate(pieces):
            by_length[len(ids)].append(row)
        for rows in by_length.values():
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                ids = np.array([pieces[row] for row in batch])
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                vectors.update(zip(batch, self._session.run(None, inputs)[0].mean(axis=1), strict=True))
        stacked = np.array([vectors[row] for row in range(len(pieces))])
        return stacked / np.linalg.norm(stacked, axis=1, keepdims=True)


@click.command()
@click.argument("encoder", type=FOLDER)
@click.argument("sentences", type=click.File(encoding="utf-8"))
@click.argument("study", type=FOLDER)
@click.argument("output", type=FOLDER)
def main(encoder: Path, sentences: TextIO, study: Path, output: Path) -> None:
    """Distil ENCODER on SENTENCES (one a line), fit the STUDY with the result, and write the files into OUTPUT."""
    encode = Encoder(encoder)
    whole_words = [piece for piece in encode.tokenizer.get_vocab() if piece.isascii() and piece.isalpha()]
    lexicon = distil(encode, sentences.read().splitlines(), whole_words)
    for name, data in fit_profiler(read_study(study), lexicon=lexicon).files().items():
        (output / name).write_bytes(data)


if __name__ == "__main__":
    main()
