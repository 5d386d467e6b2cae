"""A Hugging Face sequence classifier as the line scorer. It sees each line alone."""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash

from longtail.devices import best_device
from longtail.errors import UsageError, require_extra
from longtail.settings.quality import CATEGORIES

BATCH_LINES, MAX_TOKENS = 64, 256


def version(name: str) -> str:
    """A hash of the model's files, which are downloaded if need be."""
    state = xxhash.xxh3_64()
    for path in sorted(_folder(name).glob("*")):
        if path.suffix in (".json", ".safetensors"):
            with path.open("rb") as file:
                while block := file.read(1 << 24):
                    state.update(block)
    return state.hexdigest()


def predict(name: str, lines: pa.Array, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's probability of being clean, and the index of its likeliest junk category."""
    import torch

    tokenizer, model, grouping = _load(name)
    texts = lines.to_pylist()
    shares = np.empty((len(texts), len(CATEGORIES)), np.float32)
    for start, stop in pairwise(documents):  # padding changes the rounding, so documents share no batch
        order = sorted(range(start, stop), key=lambda line: len(texts[line]))
        for first in range(0, len(order), BATCH_LINES):
            batch = order[first : first + BATCH_LINES]
            tokens = tokenizer(
                [texts[line] for line in batch],
                padding=True,
                truncation=True,
                max_length=min(MAX_TOKENS, tokenizer.model_max_length),
                return_tensors="pt",
            )
            with torch.inference_mode():
                by_label = model(**tokens.to(model.device)).logits.float().softmax(dim=1).cpu().numpy()
            shares[batch] = by_label @ grouping
    return shares[:, 0], shares[:, 1:].argmax(axis=1) + 1


def _folder(name: str) -> Path:
    require_extra("train", "torch", "transformers")
    from huggingface_hub import snapshot_download

    folder = Path(name)
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(name, allow_patterns=["*.json", "*.safetensors", "*.model", "*.txt"]))
        except (OSError, ValueError):
            raise UsageError(f"There is no line model at {name}, on disk or on the hub: check line_model.") from None
    if not (folder / "config.json").is_file() or not any(folder.glob("*.safetensors")):
        raise UsageError(f"{name} has no config.json or no safetensors: give such a model, or a model.npz file.")
    _categories(folder)
    return folder


def _categories(folder: Path) -> list[int]:
    """The category that each of the model's labels names, as FinerWeb's do. Any other label is formatting."""
    try:
        labels = json.loads((folder / "config.json").read_bytes()).get("id2label", {})
    except ValueError:
        labels = {}
    names = [labels[key].lower() for key in sorted(labels, key=int)]
    if "clean" not in names or len(names) < 2:
        raise UsageError(f"{folder} has no label named clean beside others: name them in id2label of its config.json.")
    junk = range(1, len(CATEGORIES))
    return [0 if name == "clean" else next((at for at in junk if CATEGORIES[at] in name), 1) for name in names]


@cache
def _load(name: str) -> tuple[Any, Any, np.ndarray]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    folder, device = _folder(name), best_device()
    precision = torch.bfloat16 if device == "cuda" and torch.cuda.is_bf16_supported() else torch.float32
    model = AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True, dtype=precision)
    grouping = np.eye(len(CATEGORIES), dtype=np.float32)[_categories(folder)]
    return AutoTokenizer.from_pretrained(folder), model.to(device).eval(), grouping
