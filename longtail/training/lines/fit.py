"""Fits the line network with torch. `TorchNetwork.forward` mirrors `Network.logits`."""

import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import Parameter, functional

from longtail.filters.quality.features import SHAPE_SIZE, describe
from longtail.filters.quality.network import SHARED, WINDOWS, Network, bucket_starts, look_up, windows
from longtail.settings.quality import CATEGORIES
from longtail.training.lines.examples import JUNK, Example, to_columns

log = logging.getLogger(__name__)

EMBEDDING, HIDDEN, MIXERS = 8, 48, 2
MIN_SITES = 4  # a cue from fewer sites would teach the site, not the category
BATCH_LINES = 1024
DROPOUT = 0.15  # of cues, and of hidden units
BLIND = 0.25  # share of documents shown with no cues at all, as those in an unknown language are
_UNCALIBRATED = {"calibration": np.array([1, 0], np.float32), "head_start": np.zeros(len(CATEGORIES), np.float32)}
_TOLD_BY_WORDS = np.isin([*CATEGORIES, "junk"], ["spam", "legal", "offensive"])


class Encoded(NamedTuple):
    """One document. Only known cues are listed, and `counts` is the number of all."""

    shapes: np.ndarray
    rows: np.ndarray
    known: np.ndarray
    counts: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def common_cues(examples: Sequence[Example], min_sites: int = MIN_SITES) -> np.ndarray:
    """The sorted hashes of the cues that occur on enough sites."""
    by_site = []
    for _, pages in groupby(sorted(examples, key=lambda example: example.site), lambda example: example.site):
        columns = to_columns(list(pages))
        by_site.append(np.unique(describe(columns.texts, columns.documents).cues))
    cues, sites = np.unique(np.concatenate(by_site), return_counts=True)
    return cues[sites >= min_sites]


def untrained() -> Network:
    random = np.random.default_rng(0)

    def layer(inputs: int, outputs: int) -> np.ndarray:
        return random.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32)

    return Network(
        vocabulary=np.empty(0, np.uint32),
        embeddings=np.empty((0, EMBEDDING), np.float32),
        first=layer(SHAPE_SIZE + 2 * EMBEDDING, HIDDEN),
        mixers=np.stack([layer(HIDDEN + WINDOWS * SHARED, HIDDEN) / 2 for _ in range(MIXERS)]),
        last=layer(HIDDEN, len(CATEGORIES)),
        **_UNCALIBRATED,
    )


def fit(start: Network, examples: Sequence[Example], cues: np.ndarray, steps: int, rate: float) -> Network:
    """Go on from `start`, with `cues` added to its vocabulary. The result is not calibrated."""
    model = TorchNetwork(start, cues)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.1)
    batches = _batches(encode(examples, model.vocabulary), np.random.default_rng(0))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for step in range(1, steps + 1):
            batch, documents = next(batches)
            loss = _loss(model(batch, documents), batch)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            if step % 1000 == 0:
                log.info("Training: step %d of %d", step, steps)
    return model.network()


def encode(examples: Sequence[Example], vocabulary: np.ndarray) -> list[Encoded]:
    buckets = bucket_starts(vocabulary)
    encoded: list[Encoded] = []
    for first in range(0, len(examples), 1000):
        columns = to_columns(examples[first : first + 1000])
        shapes, cues, bounds = describe(columns.texts, columns.documents)
        rows = look_up(cues, vocabulary, buckets)
        known = np.concatenate([[0], np.cumsum(rows >= 0)])[bounds]
        by_line = (shapes, np.diff(known), np.diff(bounds), columns.labels, columns.weights)
        cuts = columns.documents[1:-1]
        shapes_by_document, *rest = (np.split(column, cuts) for column in by_line)
        encoded += map(Encoded, shapes_by_document, np.split(rows[rows >= 0], known[cuts]), *rest)
    return encoded


class TorchNetwork(torch.nn.Module):
    def __init__(self, start: Network, cues: np.ndarray) -> None:
        super().__init__()
        self.vocabulary = np.union1d(start.vocabulary, cues).astype(np.uint32)
        embeddings = np.zeros((len(self.vocabulary), start.embeddings.shape[1]), np.float32)
        embeddings[np.searchsorted(self.vocabulary, start.vocabulary)] = start.embeddings
        self.embeddings, self.first, self.mixers, self.last = (
            Parameter(torch.tensor(weights)) for weights in (embeddings, start.first, start.mixers, start.last)
        )

    def network(self) -> Network:
        weights = {name: value.detach().numpy() for name, value in self.named_parameters()}
        return Network(self.vocabulary, **weights, **_UNCALIBRATED)

    def forward(self, batch: Encoded, documents: np.ndarray) -> torch.Tensor:
        rows, offsets = torch.from_numpy(batch.rows).long(), torch.from_numpy(batch.known.cumsum() - batch.known)
        embeddings = self.embeddings * (torch.rand(len(self.embeddings), 1) >= DROPOUT * self.training)
        total, peak = (functional.embedding_bag(rows, embeddings, offsets, mode=mode) for mode in ("sum", "max"))
        mean = total / torch.from_numpy(batch.counts).clamp(min=1)[:, None]
        hidden = _dense(torch.cat([torch.from_numpy(batch.shapes), mean, peak.relu()], dim=1), self.first).relu()
        low, high = (torch.from_numpy(ends).flatten() for ends in windows(documents))
        for mixer in self.mixers:
            hidden = functional.dropout(hidden, DROPOUT, self.training)
            sums = functional.pad(hidden[:, :SHARED].cumsum(0), (0, 0, 1, 0))
            context = (sums.index_select(0, high) - sums.index_select(0, low)) / (high - low).clamp(min=1)[:, None]
            hidden = hidden + _dense(torch.cat([hidden, context.view(len(hidden), -1)], dim=1), mixer).relu()
        return _dense(hidden, self.last)


def join(documents: Sequence[Encoded]) -> tuple[Encoded, np.ndarray]:
    """Documents as one batch, and the bounds of each."""
    batch = Encoded(*map(np.concatenate, zip(*documents, strict=True)))
    return batch, np.cumsum([0, *(len(document.labels) for document in documents)])


def _batches(documents: list[Encoded], random: np.random.Generator) -> Iterator[tuple[Encoded, np.ndarray]]:
    chosen, lines = [], 0
    while True:
        for index in random.permutation(len(documents)):
            document = documents[index]
            if random.random() < BLIND:
                document = _without_cues(document)
            chosen.append(document)
            lines += len(document.labels)
            if lines >= BATCH_LINES:
                yield join(chosen)
                chosen, lines = [], 0


def _without_cues(document: Encoded) -> Encoded:
    """Lines that only their words give away then look like prose, so they don't count."""
    weights = document.weights * ~_TOLD_BY_WORDS[document.labels]
    return document._replace(rows=document.rows[:0], known=np.zeros_like(document.known), weights=weights)


def _dense(inputs: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return torch.addmm(weights[-1], inputs, weights[:-1])


def _loss(logits: torch.Tensor, batch: Encoded) -> torch.Tensor:
    """Cross-entropy, where JUNK is met by any category but clean and offensive."""
    log_shares = logits.log_softmax(dim=1)
    log_shares = torch.cat([log_shares, log_shares[:, 1 : JUNK - 1].logsumexp(dim=1, keepdim=True)], dim=1)
    losses = functional.nll_loss(log_shares, torch.from_numpy(batch.labels), reduction="none")
    return (losses * torch.from_numpy(batch.weights)).mean()
