"""Any other model, run by sentence-transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from longtail.mining.vectors import unit

BATCH_SENTENCES = {"cpu": 16, "cuda": 256}


def load_model(folder: Path, layer: int | None, device: str) -> SentenceTransformer:
    if layer is None:
        return SentenceTransformer(str(folder), device=device)
    tokens = Transformer(str(folder), config_kwargs={"num_hidden_layers": layer})
    return SentenceTransformer(modules=[tokens, Pooling(tokens.auto_model.config.hidden_size)], device=device)


def knows(model: SentenceTransformer, letter: str) -> bool:
    unknown = getattr(model.tokenizer, "unk_token_id", None)
    return unknown is None or unknown not in model.tokenizer.encode(letter, add_special_tokens=False)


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
        return knows(self._model, letter)
