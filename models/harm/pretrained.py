"""The two pretrained transformers that the harm model learns from. They need the `teacher` extra."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

TOXIC_BERT = "unitary/toxic-bert"
WORD_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_BATCH_TOKENS = 2048


class Transformer:
    def __init__(self, name: str, kind: str) -> None:
        # Imported by name, so that the package type-checks without them.
        self._torch: Any = import_module("torch")
        library: Any = import_module("transformers")
        self._tokenizer = library.AutoTokenizer.from_pretrained(name)
        self.network = getattr(library, kind).from_pretrained(name).eval().to(self._torch.bfloat16)

    def read(self, texts: Sequence[str], result: Callable[[Any], Any]) -> np.ndarray:
        """A row of `result(output)` for each text. Texts of one length go together, so nothing is padded."""
        tokens = self._tokenizer(list(texts), truncation=True, max_length=128)["input_ids"]
        lengths = np.array([len(row) for row in tokens])
        rows: dict[int, np.ndarray] = {}
        with self._torch.inference_mode():
            for length in np.unique(lengths):
                alike = np.flatnonzero(lengths == length)
                for batch in np.array_split(alike, -(-len(alike) * length // _BATCH_TOKENS)):
                    output = self.network(input_ids=self._torch.tensor([tokens[index] for index in batch]))
                    rows.update(zip(batch.tolist(), result(output).float().numpy(), strict=True))
        return np.array([rows[index] for index in range(len(texts))])


class ToxicBert(Transformer):
    def __init__(self) -> None:
        super().__init__(TOXIC_BERT, "AutoModelForSequenceClassification")

    def english_words(self) -> list[str]:
        return sorted(word for word in self._tokenizer.vocab if word.isalpha() and word.isascii())

    def scores(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Probabilities by its own labels: `toxic`, `insult`, `identity_hate`, `threat` and others."""
        columns = self.read(texts, lambda output: output.logits.float().sigmoid()).T
        return {label: columns[index] for index, label in self.network.config.id2label.items()}


def encode_words(words: Sequence[str]) -> np.ndarray:
    """Vectors that lie close together for words of like meaning, in any language."""
    return Transformer(WORD_ENCODER, "AutoModel").read(words, lambda output: output.last_hidden_state.mean(1))
