"""The teacher: a fine-tuned transformer that labels plain text for the fast model to learn from.

It needs the `teacher` extra. It reads only the project's extra labels, never a corpus's own, and no game that is used
to judge speech acts, so one teacher serves every fold.
"""

import logging
import random
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ...schemas.events import ACTS

BASE = "FacebookAI/roberta-base"
_MAX_TOKENS = 56
_FROZEN_LAYERS = 3
_EPOCHS = 2
_PEAK_RATE = 6e-5
_BATCH_TOKENS = 480

_log = logging.getLogger(__name__)


class Teacher:
    def __init__(self, name: str = BASE) -> None:
        # Imported by name, so that the package type-checks without them.
        self._torch: Any = import_module("torch")
        transformers: Any = import_module("transformers")
        self._torch.manual_seed(0)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, truncation_side="left")
        self.network = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=len(ACTS), hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )

    def learn(self, texts: Sequence[str], acts: Sequence[int]) -> None:
        torch, network, rng = self._torch, self.network, random.Random(0)
        for frozen in (network.base_model.embeddings, *network.base_model.encoder.layer[:_FROZEN_LAYERS]):
            frozen.requires_grad_(False)
        learned = [weights for weights in network.parameters() if weights.requires_grad]
        optimizer = torch.optim.AdamW(learned, _PEAK_RATE, betas=(0.9, 0.98), fused=True)
        tokens = self._tokens(texts)
        steps = [batch for _ in range(_EPOCHS) for batch in _batches(tokens, rng)]
        network.train()
        for step, batch in enumerate(steps):
            optimizer.param_groups[0]["lr"] = _PEAK_RATE * min((step + 1) / 60, 1 - step / len(steps))
            with torch.autocast("cpu", torch.bfloat16):
                logits = self._logits([tokens[i] for i in batch])
            answers = torch.tensor([acts[i] for i in batch])
            loss = torch.nn.functional.cross_entropy(logits.float(), answers, label_smoothing=0.02)
            # Batches of short lines hold more of them, and weigh more.
            (loss * (len(batch) / 32) ** 0.5).backward()
            torch.nn.utils.clip_grad_norm_(learned, 3.0)
            optimizer.step()
            optimizer.zero_grad()
            _log.info("step %d of %d: loss %.3f", step + 1, len(steps), loss.item())

    def label(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's probability for each act."""
        self.network.eval().bfloat16()
        tokens = self._tokens(texts)
        chances = np.zeros((len(texts), len(ACTS)), np.float32)
        with self._torch.inference_mode():
            for batch in _batches(tokens, random.Random(0)):
                chances[batch] = self._logits([tokens[i] for i in batch]).float().softmax(1).numpy()
        return chances

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self.tokenizer([f" {text}" for text in texts], truncation=True, max_length=_MAX_TOKENS)["input_ids"]

    def _logits(self, tokens: list[list[int]]) -> Any:
        return self.network(**self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt")).logits


def _batches(tokens: list[list[int]], rng: random.Random) -> list[list[int]]:
    """Indices in batches of about one length, so that little is spent on padding."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(tokens)), key=lambda i: len(tokens[i]) + 2 * rng.random()):
        if len(batches[-1]) * len(tokens[index]) >= _BATCH_TOKENS or len(batches[-1]) == 64:
            batches.append([])
        batches[-1].append(index)
    rng.shuffle(batches)
    return batches
