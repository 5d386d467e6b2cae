"""Each vector's nearest neighbours on the other side, in both directions from one product.

A neighbour is one int64: its score above its row number. So the best are the largest, ties break the same way
everywhere, and since int8 products are exact, no result depends on how the sides are cut into blocks.
"""

from collections.abc import Callable

import numpy as np
import torch

from longtail.kernels import kernel
from longtail.mining.int8 import product
from longtail.mining.neighbours import SCORE_STEPS
from longtail.mining.vectors import Codes

TILE = {"cpu": (512, 1024), "cuda": (8192, 32768)}
LANES = 64
CELLS, PROBED_SHARE = 512, 0.4  # a language that the encoder barely knows strays far from its translations


def search(held: Codes, streamed: Codes, forward: np.ndarray, backward: np.ndarray) -> None:
    """Improve the neighbour lists of `held` (`forward`) and of `streamed` (`backward`), in place."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    keep_best = _keep_best if device == "cpu" else keep_best_with_torch
    height, width = TILE[device]
    left, right = torch.from_numpy(held.codes).to(device), torch.from_numpy(streamed.codes).to(device)
    left_scales = held.scales * np.float32(SCORE_STEPS)
    for top in range(0, len(left), height):
        rows = slice(top, top + height)
        for first in range(0, len(right), width):
            columns = slice(first, first + width)
            sums = product(left[rows], right[columns])
            keep_best(
                sums.numpy() if device == "cpu" else sums,
                (left_scales[rows], held.rows[rows], forward[rows]),
                (streamed.scales[columns], streamed.rows[columns], backward[columns]),
            )


def find_centroids(sample: Codes) -> np.ndarray:
    """The centres of the cells of an inverted file, by FAISS, which uses a GPU if its build can."""
    import faiss

    cells = min(CELLS, len(sample.rows))
    clustering = faiss.Kmeans(
        sample.codes.shape[1], cells, niter=10, spherical=True, min_points_per_centroid=1, gpu=faiss.get_num_gpus() > 0
    )
    clustering.train(sample.codes * sample.scales[:, None])
    return np.asarray(clustering.centroids)


def search_nearby(held: Codes, centroids: np.ndarray) -> Callable[[Codes, np.ndarray, np.ndarray], None]:
    """Like `search`, but a streamed vector meets only the held ones in its nearest cells. Their scores are exact."""
    centres = Codes.of(centroids)

    def nearest_cells(vectors: Codes, count: int) -> np.ndarray:
        sums = product(torch.from_numpy(vectors.codes), torch.from_numpy(centres.codes))
        return (sums * torch.from_numpy(centres.scales)).topk(count, sorted=False).indices.numpy()

    homes = nearest_cells(held, 1)[:, 0]

    def compare(streamed: Codes, forward: np.ndarray, backward: np.ndarray) -> None:
        probes = np.zeros((len(centroids), len(streamed.rows)), bool)
        np.put_along_axis(probes, nearest_cells(streamed, int(np.ceil(PROBED_SHARE * len(centroids)))).T, True, axis=0)
        for cell in np.unique(homes):
            members, visitors = np.flatnonzero(homes == cell), np.flatnonzero(probes[cell])
            lists = forward[members], backward[visitors]
            search(held.take(members), streamed.take(visitors), *lists)
            forward[members], backward[visitors] = lists

    return compare


Edge = tuple[np.ndarray, np.ndarray, np.ndarray]  # of a tile: scales, row numbers and neighbour lists


def keep_best_with_torch(sums: torch.Tensor, down: Edge, across: Edge) -> None:
    """What `_keep_best` does, on any device."""

    def here(array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(sums.device)

    scores = (sums.float() * here(down[0])[:, None] * here(across[0])).long() << 32
    for tile, (_, _, best), (_, others, _) in ((scores, down, across), (scores.T, across, down)):
        best[:] = torch.cat([here(best), tile | here(others)], 1).topk(best.shape[1]).values.cpu().numpy()


@kernel
def _keep_best(sums: np.ndarray, down: Edge, across: Edge) -> None:
    row_scales, row_numbers, forward = down
    scales, numbers, backward = across
    scores, floors = np.empty(len(scales), np.int32), np.empty(len(scales), np.int32)
    for column in range(len(scales)):
        floors[column] = backward[column, -1] >> 32
    for row in range(len(sums)):
        row_scale = row_scales[row]
        for column in range(len(scales)):
            scores[column] = np.int32(np.float32(sums[row, column]) * row_scale * scales[column])
        for start in range(0, len(scales), LANES):
            part, part_floors = scores[start : start + LANES], floors[start : start + LANES]
            floor, hits = np.int32(forward[row, -1] >> 32), False
            for lane in range(len(part)):  # vectorised, and most parts end here
                hits |= part[lane] >= min(floor, part_floors[lane])
            if hits:
                for column in range(start, start + len(part)):
                    if scores[column] >= floor:
                        floor = _insert(forward, row, np.int64(scores[column]) << 32 | numbers[column])
                    if scores[column] >= floors[column]:
                        floors[column] = _insert(backward, column, np.int64(scores[column]) << 32 | row_numbers[row])


@kernel
def _insert(lists: np.ndarray, row: int, neighbour: int) -> np.int32:
    """Keep a list sorted, and return its lowest score."""
    place = lists.shape[1] - 1
    if neighbour > lists[row, place]:
        while place and neighbour > lists[row, place - 1]:
            lists[row, place] = lists[row, place - 1]
            place -= 1
        lists[row, place] = neighbour
    return np.int32(lists[row, -1] >> 32)
