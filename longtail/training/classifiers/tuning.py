"""Tunes networks: for a task, with a small search, and for a language, by filling in masked words."""

import logging
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import NamedTuple

import numpy as np
import torch
import transformers
from sklearn.metrics import average_precision_score

from longtail.training.classifiers.examples import Examples
from longtail.training.classifiers.folds import Folds
from longtail.training.classifiers.losses import loss_of
from longtail.training.classifiers.network import LANGUAGE, Backbone, Network, Weights, classifier_backbone
from longtail.training.classifiers.recipe import Recipe

BATCH_ROWS, BATCHES_SORTED_TOGETHER, WARM_UP = 16, 50, 0.1
NOT_MASKED = -100

log = logging.getLogger(__name__)


class Tuned(NamedTuple):
    recipe: Recipe
    weights: Weights
    scores: np.ndarray  # of the rows held out


def fit_network(
    examples: Examples, recipes: Sequence[Recipe], folds: Folds, language: Weights | None = None
) -> tuple[Network, np.ndarray]:
    """The recipe that does best on the first fold, tuned once for each fold; and its held-out scores, or NaN."""
    (kept, left_out), *other_folds = folds
    tried = (_tune(examples, recipe, kept, left_out, language or {}) for recipe in recipes)
    best = max(tried, key=lambda tuned: _validation_score(examples.levels[left_out] > 0, tuned.scores, tuned.recipe))
    versions = [best, *(_tune(examples, best.recipe, *fold, language or {}) for fold in other_folds)]
    scores = np.full(examples.levels.shape, np.nan)
    for (_, rows), tuned in zip(folds, versions, strict=True):
        scores[rows] = tuned.scores
    return Network(best.recipe, len(examples.task.labels), [tuned.weights for tuned in versions]), scores


def fit_language_adapter(sentences: Sequence[str], recipe: Recipe) -> Weights:
    torch.manual_seed(recipe.seed)
    backbone = Backbone(recipe.model, transformers.AutoModelForMaskedLM)
    backbone.add_adapter(LANGUAGE)
    for path, weight in backbone.model.named_parameters():
        if path in backbone.untrained:  # a sentence encoder has no head for words, and a random one would teach noise
            weight.requires_grad_(True)
    rows = backbone.tokens([(text,) for text in sentences])
    mask = transformers.DataCollatorForLanguageModeling(backbone.tokenizer)

    def loss(places: np.ndarray) -> torch.Tensor:
        batch = mask([rows[place] for place in places])
        words = batch.pop("labels").to(backbone.model.device)
        masked = words != NOT_MASKED
        # Scoring the whole vocabulary costs more than all the layers, so it is done only where a word is masked.
        with backbone.model.get_output_embeddings().register_forward_pre_hook(lambda _, hidden: hidden[0][masked]):
            costs = torch.nn.functional.cross_entropy(backbone.logits(batch), words[masked], reduction="sum")
        return costs / masked.sum().clamp(min=1)

    _train(backbone, loss, [len(row["input_ids"]) for row in rows], recipe)
    return {path: weight for path, weight in backbone.tuned_weights().items() if path not in backbone.untrained}


def _tune(examples: Examples, recipe: Recipe, kept: np.ndarray, left_out: np.ndarray, language: Weights) -> Tuned:
    torch.manual_seed(recipe.seed)
    backbone = classifier_backbone(recipe, len(examples.task.labels))
    backbone.load(language)
    rows = backbone.tokens([examples.texts[place] for place in kept])
    targets = torch.from_numpy(examples.levels[kept] > 0).float().to(backbone.model.device)
    shares, exclusive = targets.mean(dim=0), examples.task.exclusive

    def loss(places: np.ndarray) -> torch.Tensor:
        logits = backbone.logits(backbone.pad([rows[place] for place in places]))
        return loss_of(logits, targets[places], shares, exclusive, recipe.loss)

    _train(backbone, loss, [len(row["input_ids"]) for row in rows], recipe)
    scores = backbone.scores([examples.texts[place] for place in left_out])
    return Tuned(recipe.model_copy(update={"fingerprint": backbone.fingerprint}), backbone.tuned_weights(), scores)


def _train(backbone: Backbone, loss: Callable[[np.ndarray], torch.Tensor], lengths: list[int], recipe: Recipe) -> None:
    weights = [weight for weight in backbone.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.rate, fused=True)
    steps = recipe.epochs * -(-len(lengths) // BATCH_ROWS)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, int(WARM_UP * steps), steps)
    random, start = np.random.default_rng(recipe.seed), monotonic()
    backbone.model.train()
    for part in backbone.model.modules():  # frozen layers need no dropout, and are quicker without
        if (own := list(part.parameters())) and not any(weight.requires_grad for weight in own):
            part.eval()
    for epoch in range(1, recipe.epochs + 1):
        costs = []
        for places in _batches(np.array(lengths), random):
            (cost := loss(places)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            costs.append(cost.item())
        left = (monotonic() - start) / epoch * (recipe.epochs - epoch)
        log.info("%s: epoch %d of %d, loss %.3f, %d s left", recipe.model, epoch, recipe.epochs, np.mean(costs), left)


def _batches(lengths: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Rows of like length go together, so that little is padding."""
    order, span = random.permutation(len(lengths)), BATCH_ROWS * BATCHES_SORTED_TOGETHER
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // span))]
    return (order[start : start + BATCH_ROWS] for start in random.permutation(np.arange(0, len(order), BATCH_ROWS)))


def _validation_score(present: np.ndarray, scores: np.ndarray, recipe: Recipe) -> float:
    seen = present.any(axis=0)
    usable = seen.any() and np.isfinite(scores).all()
    merit = average_precision_score(present[:, seen], scores[:, seen]) if usable else 0.0
    log.info("%s, rate %g, %s loss: held-out average precision %.3f", recipe.model, recipe.rate, recipe.loss, merit)
    return merit
