"""BERT, RoBERTa and XLM-R without padding: a batch is one matrix, with a row for each token."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer
from torch.nn import functional

from longtail.mining.encoders.checkpoint import BertRecipe
from longtail.mining.encoders.layers import Affine, FloatLayer, Int8Layer, LayerWeights, Runs, by_run

# On a CPU a batch should fit the cache. On a GPU it should hold long runs of equal length.
BATCH_TOKENS = {"cpu": 640, "cuda": 131_072}
TOKENIZED_AT_ONCE = 8192
CHARACTERS_A_TOKEN = 32  # at most, on average; tokenizing takes 100 bytes a character, even for what is then cut

_LAYER_PARTS = (  # in the order of `LayerWeights`
    *(f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)


class _Batch(NamedTuple):
    """Sentences in order of length."""

    rows: np.ndarray
    runs: Runs
    ids: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, encodings: list[Encoding], lengths: np.ndarray) -> Self:
        distinct, counts = np.unique(lengths, return_counts=True)
        ids = np.fromiter(chain.from_iterable(encodings[row].ids for row in rows.tolist()), np.int64, lengths.sum())
        places = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        return cls(rows, list(zip(counts.tolist(), distinct.tolist(), strict=True)), ids, places)


class BertEncoder:
    """`precision` is float16 on a GPU, and int8 on a CPU that has the instructions."""

    def __init__(self, recipe: BertRecipe, prompt: str, device: str, precision: torch.dtype) -> None:
        self._recipe, self._prompt, self._device = recipe, prompt, device
        self._tokenizer = Tokenizer.from_file(str(recipe.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(recipe.max_tokens)
        layer, floats = (Int8Layer, torch.float32) if precision == torch.int8 else (FloatLayer, precision)
        weights, heads = _Weights(recipe, device, floats), recipe.config["num_attention_heads"]
        self._words = weights["embeddings.word_embeddings.weight"]  # on a CPU, only the rows in use are ever read
        self._positions = weights["embeddings.position_embeddings.weight"][recipe.first_position :]
        self._positions = self._positions + weights["embeddings.token_type_embeddings.weight"][0]
        self._norm, self._epsilon = weights.affine("embeddings.LayerNorm"), recipe.config["layer_norm_eps"]
        self._layers = [layer(weights.layer(number), heads, self._epsilon) for number in range(recipe.layers)]
        self._dense = [
            ({name: value.to(device, torch.float64) for name, value in load_file(path).items()}, tanh)
            for path, tanh in recipe.dense
        ]
        self.dimensions = len(self._dense[-1][0]["linear.weight"]) if self._dense else recipe.config["hidden_size"]

    @torch.inference_mode()
    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        vectors = torch.empty((len(sentences), self.dimensions), dtype=torch.float32, device=self._device)
        with ThreadPoolExecutor(1) as background:  # tokenizes the next part while this one is encoded
            coming = background.submit(self._tokenize, sentences[:TOKENIZED_AT_ONCE])
            for start in range(0, len(sentences), TOKENIZED_AT_ONCE):
                batches, end = coming.result(), start + TOKENIZED_AT_ONCE
                coming = background.submit(self._tokenize, sentences[end : end + TOKENIZED_AT_ONCE])
                for batch in batches:
                    vectors[self._here(start + batch.rows)] = self._forward(batch)
        return vectors.cpu().numpy()

    def knows(self, letter: str) -> bool:
        ids = self._tokenizer.encode(letter, add_special_tokens=False).ids
        return not {"[UNK]", "<unk>"} & set(map(self._tokenizer.id_to_token, ids))

    def _tokenize(self, sentences: Sequence[str]) -> list[_Batch]:
        most = CHARACTERS_A_TOKEN * self._recipe.max_tokens
        found = self._tokenizer.encode_batch_fast([(self._prompt + sentence).strip()[:most] for sentence in sentences])
        lengths = np.fromiter(map(len, found), np.int64)
        order = np.argsort(lengths, kind="stable")
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // BATCH_TOKENS[self._device])) + 1
        return [_Batch.of(rows, found, lengths[rows]) for rows in np.split(order, cuts) if len(rows)]

    def _forward(self, batch: _Batch) -> torch.Tensor:
        runs = batch.runs
        hidden = self._words[self._here(batch.ids)] + self._positions[self._here(batch.places)]
        hidden = functional.layer_norm(hidden, hidden.shape[1:], *self._norm, self._epsilon)
        for layer in self._layers:
            hidden = layer(hidden, runs, first_only=self._recipe.first_token and layer is self._layers[-1])
        pooled = hidden.double()  # so that rounding, which varies with the size of a batch, does not show
        if not self._recipe.first_token:
            pooled = torch.cat([run.mean(1) for run in by_run(pooled, runs)])
        for dense, tanh in self._dense:
            pooled = functional.linear(pooled, dense["linear.weight"], dense.get("linear.bias"))
            pooled = pooled.tanh() if tanh else pooled
        return functional.normalize(pooled).float()

    def _here(self, numbers: np.ndarray) -> torch.Tensor:
        """From pinned memory, the copy need not wait for the GPU's queue."""
        tensor = torch.from_numpy(numbers)
        return tensor if self._device == "cpu" else tensor.pin_memory().to(self._device, non_blocking=True)


class _Weights:
    """A memory-mapped checkpoint."""

    def __init__(self, recipe: BertRecipe, device: str, floats: torch.dtype) -> None:
        self._device, self._floats = device, floats
        self._tensors = {
            name.removeprefix("bert.")
            .removeprefix("roberta.")
            .replace("gamma", "weight")
            .replace("beta", "bias"): value
            for name, value in load_file(recipe.folder / "model.safetensors").items()
        }

    def __getitem__(self, name: str) -> torch.Tensor:
        return self._tensors[name].to(self._device).to(self._floats)  # a GPU converts much faster than one core

    def affine(self, name: str) -> Affine:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def layer(self, number: int) -> LayerWeights:
        return LayerWeights(*(self.affine(f"encoder.layer.{number}.{part}") for part in _LAYER_PARTS))
