"""BERT, RoBERTa and XLM-R without padding: a batch is one matrix, with a row for each token."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

from longtail.mining.encoders.checkpoint import BertRecipe
from longtail.mining.int8 import Int8Linear
from longtail.mining.vectors import unit

Step = Callable[[torch.Tensor], torch.Tensor]
Runs = list[tuple[int, int]]  # consecutive sentences of equal length: their number, and that length

# On a CPU a batch should fit the cache. On a GPU it should hold long runs of equal length.
BATCH_TOKENS = {"cpu": 768, "cuda": 65_536}
TOKENIZED_AT_ONCE = 8192


class BertEncoder:
    """`precision` is int8 on a CPU and float16 on a GPU. The layers are the same code in each."""

    def __init__(self, recipe: BertRecipe, prompt: str, device: str, precision: torch.dtype) -> None:
        self._recipe, self._prompt, self._device = recipe, prompt, device
        self._tokenizer = Tokenizer.from_file(str(recipe.folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(recipe.max_tokens)
        weights = _Weights(recipe, device, precision)
        self._words = weights.get("embeddings.word_embeddings.weight")  # on a CPU, only the rows in use are ever read
        self._positions = weights.get("embeddings.position_embeddings.weight")[recipe.first_position :]
        self._positions = self._positions + weights.get("embeddings.token_type_embeddings.weight")[0]
        self._norm = weights.norm("embeddings.LayerNorm")
        heads = recipe.config["num_attention_heads"]
        self._layers = [_Layer(weights, f"encoder.layer.{number}", heads) for number in range(recipe.layers)]
        self._dense = [
            ({name: value.to(device, torch.float64) for name, value in load_file(path).items()}, tanh)
            for path, tanh in recipe.dense
        ]
        self.dimensions = len(self._dense[-1][0]["linear.weight"]) if self._dense else recipe.config["hidden_size"]

    @torch.inference_mode()
    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(sentences), self.dimensions), np.float32)
        with ThreadPoolExecutor(1) as background:  # tokenizes the next part while this one is encoded
            coming = background.submit(self._tokenize, sentences[:TOKENIZED_AT_ONCE])
            for start in range(0, len(sentences), TOKENIZED_AT_ONCE):
                tokens, end = coming.result(), start + TOKENIZED_AT_ONCE
                coming = background.submit(self._tokenize, sentences[end : end + TOKENIZED_AT_ONCE])
                order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
                batches = _batches([tokens[row] for row in order], BATCH_TOKENS[self._device])
                vectors[start:end][order] = unit(torch.cat([self._forward(batch) for batch in batches]).cpu().numpy())
        return vectors

    def knows(self, letter: str) -> bool:
        ids = self._tokenizer.encode(letter, add_special_tokens=False).ids
        return not {"[UNK]", "<unk>"} & set(map(self._tokenizer.id_to_token, ids))

    def _tokenize(self, sentences: Sequence[str]) -> list[list[int]]:
        texts = [(self._prompt + sentence).strip() for sentence in sentences]
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]

    def _forward(self, batch: list[list[int]]) -> torch.Tensor:
        runs = [(len(list(group)), length) for length, group in groupby(map(len, batch))]
        ids = np.fromiter(chain.from_iterable(batch), np.int64)
        places = np.concatenate([np.tile(np.arange(length), count) for count, length in runs])
        ids, places = torch.from_numpy(np.stack([ids, places])).to(self._device, non_blocking=True)
        hidden = self._norm(self._words[ids] + self._positions[places])
        for layer in self._layers:
            hidden = layer(hidden, runs, first_token=self._recipe.first_token and layer is self._layers[-1])
        pooled = hidden.double()  # so that rounding, which varies with the size of a batch, does not show
        if not self._recipe.first_token:
            pooled = torch.cat([run.mean(1) for run in _by_run(pooled, runs)])
        for dense, tanh in self._dense:
            pooled = functional.linear(pooled, dense["linear.weight"], dense.get("linear.bias"))
            pooled = pooled.tanh() if tanh else pooled
        return pooled.float()


class _Layer:
    def __init__(self, weights: "_Weights", name: str, heads: int) -> None:
        self._heads = heads
        self._project = weights.linear(*(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        self._mix = weights.linear(f"{name}.attention.output.dense")
        self._mixed_norm = weights.norm(f"{name}.attention.output.LayerNorm")
        self._widen = weights.linear(f"{name}.intermediate.dense", gelu=True)
        self._narrow = weights.linear(f"{name}.output.dense")
        self._norm = weights.norm(f"{name}.output.LayerNorm")

    def __call__(self, hidden: torch.Tensor, runs: Runs, first_token: bool) -> torch.Tensor:
        """With `first_token`, only that row of each sentence is worked out."""
        attended = []
        for run in _by_run(self._project(hidden), runs):
            query, key, value = run.unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
            context = functional.scaled_dot_product_attention(query[:, :, :1] if first_token else query, key, value)
            attended.append(context.transpose(1, 2).reshape(-1, hidden.shape[1]))
        if first_token:
            hidden = torch.cat([run[:, 0] for run in _by_run(hidden, runs)])
        hidden = self._mixed_norm(self._mix(torch.cat(attended) if len(runs) > 1 else attended[0]).add_(hidden))
        return self._norm(self._narrow(self._widen(hidden)).add_(hidden))


class _Weights:
    """A memory-mapped checkpoint, as steps in the chosen precision."""

    def __init__(self, recipe: BertRecipe, device: str, precision: torch.dtype) -> None:
        self._device, self._int8, self._epsilon = device, precision == torch.int8, recipe.config["layer_norm_eps"]
        self._floats = torch.float32 if self._int8 else precision
        self._tensors = {
            name.removeprefix("bert.")
            .removeprefix("roberta.")
            .replace("gamma", "weight")
            .replace("beta", "bias"): value
            for name, value in load_file(recipe.folder / "model.safetensors").items()
        }

    def get(self, name: str) -> torch.Tensor:
        return self._tensors[name].to(self._device, self._floats)

    def norm(self, name: str) -> Step:
        weight, bias, epsilon = self.get(f"{name}.weight"), self.get(f"{name}.bias"), self._epsilon
        return lambda rows: functional.layer_norm(rows, weight.shape, weight, bias, epsilon)

    def linear(self, *names: str, gelu: bool = False) -> Step:
        weight, bias = (torch.cat([self.get(f"{name}.{part}") for name in names]) for part in ("weight", "bias"))
        if self._int8:
            return Int8Linear(weight, bias, gelu)
        finish = functional.gelu if gelu else torch.nn.Identity()
        return lambda rows: finish(functional.linear(rows, weight, bias))


def _by_run(rows: torch.Tensor, runs: Runs) -> list[torch.Tensor]:
    parts = rows.split([count * length for count, length in runs])
    return [part.unflatten(0, run) for part, run in zip(parts, runs, strict=True)]


def _batches(sentences: list[list[int]], budget: int) -> Iterator[list[list[int]]]:
    start = size = 0
    for end, tokens in enumerate(sentences, 1):
        size += len(tokens)
        if size >= budget or end == len(sentences):
            yield sentences[start:end]
            start, size = end, 0
