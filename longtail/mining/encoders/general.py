"""Any other model, run by sentence-transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer, models

from longtail.mining.vectors import unit

BATCH_SENTENCES = {"cpu": 16, "cuda": 256}


def load_model(folder: Path, layer: int | None, device: str) -> SentenceTransformer:
    if layer is None:
        return SentenceTransformer(str(folder), device=device)
    tokens = models.Transformer(str(folder), config_args={"num_hidden_layers": layer})
    return SentenceTransformer(modules=[tokens, models.Pooling(tokens.auto_model.config.hidden_size)], device=device)


class GeneralEncoder:
    def __init__(self, folder: Path, layer: int | None, prompt: str, device: str) -> None:
        model = load_model(folder, layer, device)
        self._model = model.half() if device == "cuda" else model.float()
        self._prompt, self._batch = prompt or None, BATCH_SENTENCES[device]
        self.dimensions = self._model.encode(["a"]).shape[1]

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        vectors = self._model.encode(list(sentences), prompt=self._prompt, batch_size=self._batch)
        return unit(vectors.reshape(len(sentences), self.dimensions))

    def knows(self, letter: str) -> bool:
        tokenizer = self._model.tokenizer
        return getattr(tokenizer, "unk_token_id", None) not in tokenizer.encode(letter, add_special_tokens=False)
