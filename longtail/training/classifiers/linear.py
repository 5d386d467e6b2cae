"""The default's two voters: ridge regression on sentence vectors, and logistic regression on n-grams."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import linalg, sparse
from sklearn.linear_model import LogisticRegression

from longtail.training.classifiers.components import GramScale, LinearModel
from longtail.training.classifiers.folds import Folds

PENALTIES, STRENGTH_PENALTY = (0.02, 0.1, 0.5, 2, 8), 0.5  # for each standardised feature


def fit_gram_scale(counts: sparse.csr_array) -> GramScale:
    texts = np.bincount(counts.indices, minlength=1)
    columns = np.flatnonzero(texts >= min(2, texts.max()))
    rarities = (1 + np.log((1 + counts.shape[0]) / (1 + texts[columns]))).astype(np.float32)
    scale = GramScale(columns, rarities, np.ones(1))
    return scale._replace(usual=np.maximum(np.percentile(scale(counts).power(2).sum(axis=1), [5]), 1e-6))


def fit_vectors(vectors: np.ndarray, present: np.ndarray, folds: Folds) -> tuple[LinearModel, np.ndarray]:
    """The voter, and its held-out scores. The penalty is the one under which those agree best with the labels."""
    scores = np.zeros((len(PENALTIES), *present.shape))
    for kept, left_out in folds:
        scores[:, left_out] = [model(vectors[left_out]) for model in _ridges(vectors[kept], present[kept], PENALTIES)]
    best = np.square(scores - present).mean(axis=(1, 2)).argmin()
    return next(_ridges(vectors, present, [PENALTIES[best]])), scores[best]


def fit_grams(grams: sparse.csr_array, present: np.ndarray, folds: Folds) -> tuple[LinearModel, np.ndarray]:
    def fit(rows: np.ndarray | slice) -> LinearModel:
        some = grams[rows]
        weights, bias = zip(*(_logistic(some, label) for label in present[rows].T), strict=True)
        return LinearModel(np.stack(weights, axis=1), np.array(bias))

    return fit(slice(None)), _held_out(fit, grams, present, folds)


def fit_strength(vectors: np.ndarray, levels: np.ndarray, folds: Folds) -> tuple[LinearModel, np.ndarray]:
    """The second stage of an intensity task. It learns each label's strength from the rows that have the label."""

    def fit_label(some: np.ndarray, strengths: np.ndarray) -> LinearModel:
        if some.size:
            return next(_ridges(some, strengths[:, None], [STRENGTH_PENALTY]))
        return LinearModel(np.zeros((some.shape[1], 1)), np.array([strengths.mean() if len(strengths) else 1]))

    def fit(rows: np.ndarray | slice) -> LinearModel:
        models = [fit_label(vectors[rows][label > 0], label[label > 0]) for label in levels[rows].T]
        return LinearModel(*map(np.hstack, zip(*models, strict=True)))

    return fit(slice(None)), _held_out(fit, vectors, levels, folds)


def _ridges(features: np.ndarray, targets: np.ndarray, penalties: Sequence[float]) -> Iterator[LinearModel]:
    """A model for each penalty. They share the Gram matrix, which scikit-learn would work out anew each time."""
    centre, spread, mean = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-5), targets.mean(axis=0)
    standard, wanted = features - centre, (targets - mean).astype(np.float32)
    standard /= spread
    wide = len(features) < features.shape[1]
    product, right = (standard @ standard.T, wanted) if wide else (standard.T @ standard, standard.T @ wanted)
    for penalty in penalties:
        damped = product.copy()
        # With many copies of a few texts, a smaller penalty would drown in the product's rounding errors.
        damped[np.diag_indices_from(damped)] += max(penalty, 2e-6 * len(features)) * features.shape[1]
        solved = linalg.cho_solve(linalg.cho_factor(damped.T, overwrite_a=True), right)
        weights = ((standard.T @ solved if wide else solved) / spread[:, None]).astype(np.float64)
        yield LinearModel(weights, mean - centre @ weights)


def _logistic(grams: sparse.csr_array, label: np.ndarray) -> tuple[np.ndarray, float]:
    """An n-gram that is commoner under the label is penalised less, after Wang and Manning's NBSVM."""
    share = label.mean()
    if share in (0, 1):
        return np.zeros(grams.shape[1], np.float32), 0.0
    under, outside = (np.bincount(grams[rows].indices, minlength=grams.shape[1]) for rows in (label, ~label))
    scale = (np.maximum(np.log((under / share + 10) / (outside / (1 - share) + 10)), 0) + 0.3).astype(np.float32)
    scaled = sparse.csr_array(
        (grams.data * scale[grams.indices], grams.indices.astype(np.int32), grams.indptr.astype(np.int32)), grams.shape
    )
    model = LogisticRegression(C=2, class_weight="balanced", solver="liblinear", dual=True, tol=0.1, random_state=0)
    model.fit(scaled, label)
    return (model.coef_[0] * scale).astype(np.float32), model.intercept_[0]


def _held_out(
    fit: Callable[[np.ndarray], LinearModel], features: np.ndarray | sparse.csr_array, present: np.ndarray, folds: Folds
) -> np.ndarray:
    scores = np.zeros(present.shape)
    for kept, left_out in folds:
        scores[left_out] = fit(kept)(features[left_out])
    return scores
