"""Finds a model's files, and reads those of the BERT family without importing transformers, which takes seconds."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import xxhash

from longtail.errors import UsageError

_NEEDED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.spm", "*.py"]  # code runs only if the user trusts it
_OTHER_FORMATS = ["onnx/*", "openvino/*", "coreml/*"]


@dataclass(frozen=True)
class BertRecipe:
    """What a sentence vector is made of."""

    folder: Path
    config: dict[str, Any]
    layers: int
    max_tokens: int
    first_position: int
    first_token: bool = False  # else the mean of all tokens
    dense: tuple[tuple[Path, bool], ...] = ()  # each layer after pooling: its weights, and whether tanh follows


@cache
def find_model(name: str) -> Path:
    """A model's folder. A name on the Hugging Face hub is downloaded once."""
    if os.path.isdir(name):
        if not any(Path(name, file).exists() for file in ("config.json", "modules.json")):
            raise UsageError(f"{name} has no config.json: give the folder that a model was saved to.")
        return Path(name).resolve()
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, name, allow_patterns=_NEEDED, ignore_patterns=_OTHER_FORMATS)
    with suppress(OSError, ValueError):  # a cached model needs no network, and stays the same from run to run
        folder = Path(fetch(local_files_only=True))
        if any(path.suffix in (".safetensors", ".bin") for path in folder.iterdir()):
            return folder
    try:
        if not any((folder := Path(fetch())).glob("*.safetensors")):
            fetch(allow_patterns=["*pytorch_model*.bin"])  # transformers reads these as plain tensors
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        cause = type(error).__name__
        raise UsageError(f"Cannot get the model {name} ({cause}): give its hub name or folder.") from None
    return folder


def model_version(name: str) -> str:
    """The hub's commit, or for a folder its files' sizes and times."""
    folder = find_model(name)
    if not os.path.isdir(name):
        return folder.name
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime) for path in sorted(folder.rglob("*.*"))]
    return xxhash.xxh3_64_hexdigest(json.dumps(stamps).encode())


def check_layer(name: str, layer: int | None) -> None:
    depth = _read(find_model(name) / "config.json").get("num_hidden_layers")
    if layer and depth and layer > depth:
        raise UsageError(f"{name} has {depth} layers: set encoder_layer to {depth} or less.")


def check_weights(recipe: BertRecipe) -> None:
    from safetensors import SafetensorError, safe_open

    for path in (recipe.folder / "model.safetensors", *(weights for weights, _ in recipe.dense)):
        try:
            safe_open(path, "numpy")
        except (SafetensorError, OSError) as error:
            raise _damaged(path, error) from None


def read_recipe(folder: Path, layer: int | None) -> BertRecipe | None:
    """None if the model has any part that `BertEncoder` lacks."""
    config = _read(folder / "config.json")
    kind, depth = config.get("model_type"), config.get("num_hidden_layers", 0)
    if (
        kind not in ("bert", "roberta", "xlm-roberta")
        or config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
        or config.get("is_decoder")
        or config.get("auto_map")
        or not all((folder / file).exists() for file in ("model.safetensors", "tokenizer.json"))
    ):
        return None
    first_position = 0 if kind == "bert" else config["pad_token_id"] + 1
    options = _read(folder / "sentence_bert_config.json")
    limit = options.get("max_seq_length") or _read(folder / "tokenizer_config.json").get("model_max_length", 1e9)
    max_tokens = int(min(limit, config["max_position_embeddings"] - first_position))
    modules = _read(folder / "modules.json")
    if layer is not None or not modules:
        return BertRecipe(folder, config, layer or depth, max_tokens, first_position)

    names = [module["type"].rpartition(".")[2] for module in modules]
    prompt = _read(folder / "config_sentence_transformers.json").get("default_prompt_name")
    ending = names[2:-1] if names[-1] == "Normalize" else names[2:]
    if names[:2] != ["Transformer", "Pooling"] or set(ending) - {"Dense"} or prompt or options.get("do_lower_case"):
        return None
    pooling = _read(folder / modules[1]["path"] / "config.json")
    modes = [pooling.get("pooling_mode")] if "pooling_mode" in pooling else _old_pooling_modes(pooling)
    if modes not in (["cls"], ["mean"]) or pooling.get("include_prompt") is False:
        return None
    dense = []
    for module in modules[2 : 2 + len(ending)]:
        weights = folder / module["path"] / "model.safetensors"
        described = _read(weights.with_name("config.json"))
        activation = described.get("activation_function", "").rpartition(".")[2]
        if activation not in ("Tanh", "Identity") or described.get("use_residual") or not weights.exists():
            return None
        dense.append((weights, activation == "Tanh"))
    return BertRecipe(folder, config, depth, max_tokens, first_position, modes == ["cls"], tuple(dense))


def _old_pooling_modes(pooling: dict[str, Any]) -> list[str]:
    chosen = [name for name, on in pooling.items() if name.startswith("pooling_mode_") and on]
    return [{"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}.get(name, name) for name in chosen]


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> UsageError:
    return UsageError(f"{path} is cut off or damaged ({error}): fetch the model again.")
