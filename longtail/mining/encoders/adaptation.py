"""Trains an encoder further, on translations or on plain text."""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch
from sentence_transformers import SentenceTransformer
from torch.nn import functional

from longtail.devices import best_device
from longtail.errors import UsageError
from longtail.mining.encoders.checkpoint import find_model
from longtail.mining.encoders.general import knows, load_model
from longtail.mining.sentences import tidy
from longtail.mining.spelling import respell
from longtail.settings.mining import AdaptSettings

BATCH, WARM_UP, SHARPNESS = 32, 0.1, 20.0
MASKED_SHARE = 0.15


def train_further(
    settings: AdaptSettings,
    pairs: Sequence[tuple[str, str]],
    sentences: Sequence[str],
    out: str,
    advance: Callable[[float], None],
) -> None:
    """Pairs teach by ranking each translation above the rest of its batch, and sentences by masked tokens."""
    torch.manual_seed(0)
    model = load_model(find_model(settings.encoder), settings.encoder_layer, best_device(), settings.trust_remote_code)
    if sentences and model.tokenizer.mask_token_id is None:
        raise UsageError(f"{settings.encoder} has no mask token, so plain text cannot train it: give --parallel alone.")

    def as_mined(texts: Iterable[str]) -> list[str]:
        return [settings.encoder_prompt + text for text in respell(list(map(tidy, texts)), partial(knows, model))]

    pairs = list(zip(as_mined(pair[0] for pair in pairs), as_mined(pair[1] for pair in pairs), strict=True))
    _train(model.float(), pairs, as_mined(sentences), settings.epochs, settings.learning_rate, advance)
    model.save(draft := f"{out}.draft", create_model_card=False)
    os.replace(draft, out)


def _train(
    model: SentenceTransformer,
    pairs: list[tuple[str, str]],
    sentences: list[str],
    epochs: int,
    rate: float,
    advance: Callable[[float], None],
) -> None:
    shuffler, tokens = random.Random(0), model[0].auto_model.get_input_embeddings()
    tokens.weight.requires_grad_(False)  # most of LaBSE's weights, and a few thousand pairs would touch few of them
    width = tokens.embedding_dim
    head = torch.nn.Sequential(torch.nn.Linear(width, width), torch.nn.GELU(), torch.nn.LayerNorm(width))
    head.to(model.device)
    steps = []
    for _ in range(epochs):
        batches = [*_batches(pairs, shuffler), *_batches(sentences, shuffler)]
        steps += shuffler.sample(batches, len(batches))
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([{"params": trained}, {"params": head.parameters(), "lr": 1e-3}], rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * len(steps) + 1), 1 - step / len(steps))
    )
    model.train()
    for batch in steps:
        loss = _masking_loss(model, head, batch) if isinstance(batch[0], str) else _ranking_loss(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        advance(len(batch))
    model.eval()


def _batches(examples: Sequence, shuffler: random.Random) -> Iterator[list]:
    """Of about one length each, so that little is padding, and length cannot give a translation away."""
    mixed = sorted(examples, key=lambda example: len("".join(example)) * shuffler.uniform(1, 1.2))
    return (mixed[start : start + BATCH] for start in range(0, len(mixed), BATCH))


def _features(model: SentenceTransformer, texts: Sequence[str]) -> dict:
    found = model.preprocess(list(texts))
    return {name: value.to(model.device) if torch.is_tensor(value) else value for name, value in found.items()}


def _ranking_loss(model: SentenceTransformer, pairs: list[tuple[str, str]]) -> torch.Tensor:
    left, right = (
        functional.normalize(model(_features(model, texts))["sentence_embedding"]) for texts in zip(*pairs, strict=True)
    )
    scores, own = SHARPNESS * left @ right.T, torch.arange(len(pairs), device=model.device)
    return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


def _masking_loss(model: SentenceTransformer, head: torch.nn.Module, texts: list[str]) -> torch.Tensor:
    """Each hidden token is picked out among the batch's own, as a whole vocabulary would take gigabytes."""
    features = _features(model, texts)
    ids = features["input_ids"]
    special = torch.isin(ids, torch.tensor(model.tokenizer.all_special_ids, device=ids.device))
    hidden = (torch.rand(ids.shape, device=ids.device) < MASKED_SHARE) & ~special
    choices, answers = ids.unique(return_inverse=True)
    features["input_ids"] = ids.masked_fill(hidden, model.tokenizer.mask_token_id)
    states = head(model[0](features)["token_embeddings"][hidden])
    scores = states @ model[0].auto_model.get_input_embeddings()(choices).T
    return functional.cross_entropy(scores, answers[hidden], reduction="sum") / hidden.sum().clamp(min=1)
