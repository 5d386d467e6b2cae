"""A Hugging Face encoder with a classifying head. Only the weights that were tuned are kept."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
import transformers
import xxhash

from longtail.devices import best_device
from longtail.errors import UsageError
from longtail.mining.encoders.checkpoint import find_model
from longtail.training.batching import equal_length_batches
from longtail.training.classifiers.recipe import Recipe
from longtail.training.tables import Text

Weights = dict[str, np.ndarray]
MOST_TOKENS, ROWS_AT_ONCE, ADAPTER_RANK = 256, 64, 16
LANGUAGE, TASK = "language", "task"  # the adapters' names
_LAYER = re.compile(r"\.(\d+)\.")


class Backbone:
    """A pretrained model and its tokenizer, frozen, on the best device here."""

    def __init__(self, name: str, head: Any, **options: Any) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = find_model(name)
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            if self.tokenizer.pad_token is None:
                raise ValueError("its tokenizer cannot pad")
            options |= {"dtype": torch.float32, "ignore_mismatched_sizes": True, "output_loading_info": True}
            self.model, loaded = head.from_pretrained(folder, **options)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot tune {name} ({str(error).splitlines()[0]}): choose another encoder.") from None
        self.untrained = set(loaded["missing_keys"])  # the weights that the checkpoint lacks
        self.fingerprint = xxhash.xxh3_64_hexdigest(self.model.get_input_embeddings().weight[:1000].detach().numpy())
        self.model.requires_grad_(False).to(best_device())

    def add_adapter(self, name: str, layers: int | None = None) -> None:
        """Adapters add up: all that have been added are active, and only the last is tuned."""
        from peft import LoraConfig, inject_adapter_in_model
        from peft.tuners.lora import LoraLayer

        backbone = self.model.base_model
        linear = [path for path, part in backbone.named_modules() if isinstance(part, torch.nn.Linear | LoraLayer)]
        targets = [path for path in linear if self.in_top(path, layers) and not re.search("lora_|base_layer", path)]
        config = LoraConfig(r=ADAPTER_RANK, lora_alpha=2 * ADAPTER_RANK, target_modules=targets)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that there are now two adapters
            inject_adapter_in_model(config, backbone, name)
        for part in backbone.modules():
            if isinstance(part, LoraLayer):
                part.set_adapter(list(part.lora_A))
        for path, weight in backbone.named_parameters():
            weight.requires_grad_("lora_" in path and f".{name}." in path)

    def in_top(self, path: str, layers: int | None) -> bool:
        """Whether a weight belongs to one of the top `layers`, or to any layer if that is None."""
        if not (found := _LAYER.search(path)):
            return False
        return not layers or int(found[1]) >= self.model.config.num_hidden_layers - layers

    def tokens(self, texts: Sequence[Text]) -> list[dict[str, list[int]]]:
        positions = getattr(self.model.config, "max_position_embeddings", 0)  # relative positions have no limit
        limit = min(MOST_TOKENS, self.tokenizer.model_max_length, positions - 2 if positions > 0 else MOST_TOKENS)
        encoded = self.tokenizer(*map(list, zip(*texts, strict=True)), truncation=True, max_length=limit)
        return [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]

    def logits(self, batch: Any) -> torch.Tensor:
        device = self.model.device.type
        has_bf16 = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(device, torch.bfloat16, enabled=has_bf16):
            return self.model(**batch.to(device)).logits.float()

    def pad(self, rows: list[dict[str, list[int]]]) -> Any:
        return self.tokenizer.pad(rows, return_tensors="pt")

    def scores(self, texts: Sequence[Text]) -> np.ndarray:
        rows, scores = self.tokens(texts), np.empty((len(texts), self.model.config.num_labels))
        self.model.eval()
        with torch.no_grad():
            for places in equal_length_batches([len(row["input_ids"]) for row in rows], ROWS_AT_ONCE):
                scores[places] = self.logits(self.pad([rows[place] for place in places])).cpu().numpy()
        return scores

    def tuned_weights(self) -> Weights:
        named = self.model.named_parameters()
        return {path: weight.detach().cpu().numpy().copy() for path, weight in named if weight.requires_grad}

    def load(self, weights: Weights) -> None:
        tensors = {path: torch.from_numpy(weight) for path, weight in weights.items()}
        if self.model.load_state_dict(tensors, strict=False).unexpected_keys:
            raise UsageError("The tuned weights don't fit their encoder: train the classifier again.")


def classifier_backbone(recipe: Recipe, labels: int) -> Backbone:
    """Word embeddings always stay frozen: tuning the few that a task meets would pull its languages apart."""
    backbone = Backbone(recipe.model, transformers.AutoModelForSequenceClassification, num_labels=labels)
    if recipe.language_adapter:
        backbone.add_adapter(LANGUAGE)
    if recipe.adapters:
        backbone.add_adapter(TASK, recipe.layers)
    for path, weight in backbone.model.named_parameters():
        is_head = "pooler" in path or not path.startswith(f"{backbone.model.base_model_prefix}.")
        if is_head or (not recipe.adapters and backbone.in_top(path, recipe.layers)):
            weight.requires_grad_(True)
    return backbone


@dataclass(frozen=True)
class Network:
    """Versions of one network, tuned on different rows, whose scores are averaged."""

    recipe: Recipe
    labels: int
    versions: list[Weights]

    def __call__(self, texts: Sequence[Text]) -> np.ndarray:
        scores = []
        for weights in self.versions:
            self._backbone.load(weights)
            scores.append(self._backbone.scores(texts))
        return np.mean(scores, axis=0)

    @cached_property
    def _backbone(self) -> Backbone:
        backbone = classifier_backbone(self.recipe, self.labels)
        if backbone.fingerprint != self.recipe.fingerprint:
            raise UsageError(f"{self.recipe.model} has changed since the classifier was trained: train it again.")
        return backbone
