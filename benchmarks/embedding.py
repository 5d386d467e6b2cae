"""`longtail embed` against sentence-transformers and, if installed, CTranslate2.

    python benchmarks/embedding.py FILE [LINES]

On a CPU each gets one thread and is timed by CPU time; the peers' loading is left out, and ours counts.
On a GPU the peer runs in half precision at its best batch size, and time is by the clock.
"""

import os
import sys
import tempfile
import time
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

import longtail
from longtail.mining.encoders.checkpoint import find_model
from longtail.mining.inputs import read_sentences
from longtail.settings.mining import EncoderSettings

GPU = torch.cuda.is_available()
PEER_LINES = 50_000 if GPU else 320


def timed(function, *arguments, **options):
    clock = time.perf_counter if GPU else lambda: sum(os.times()[:4])
    start = clock()
    return function(*arguments, **options), clock() - start


def ctranslate2_rate(model, folder, lines):
    import ctranslate2

    ctranslate2.converters.TransformersConverter(str(find_model(EncoderSettings().encoder))).convert(
        f"{folder}/ct2", quantization="int8"
    )
    encoder = ctranslate2.Encoder(f"{folder}/ct2", compute_type="int8", intra_threads=1)
    ids = sorted(model.tokenizer(lines)["input_ids"], key=len)
    return len(ids) / timed(lambda: [encoder.forward_batch(ids[n : n + 32]) for n in range(0, len(ids), 32)])[1]


def main(path, count=4000):
    lines = [text for _, text, _ in islice(read_sentences(path), int(count))]
    torch.set_num_threads(1)
    model, sample = SentenceTransformer(EncoderSettings().encoder), lines[:PEER_LINES]
    exact, seconds = timed(model.encode, sample)
    rates = {"sentence-transformers": len(sample) / seconds}
    with tempfile.TemporaryDirectory() as folder:
        if GPU:
            best = min(timed(model.half().encode, sample, batch_size=size)[1] for size in (128, 512, 2048))
            rates["sentence-transformers, float16"] = len(sample) / best
        elif find_spec("ctranslate2"):
            rates["CTranslate2, int8"] = ctranslate2_rate(model, folder, lines[:1000])
        Path(folder, "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        rate = len(lines) / timed(longtail.embed, f"{folder}/lines.txt", f"{folder}/vectors.npy", workers=1)[1]
        cosine = (np.load(f"{folder}/vectors.npy")[: len(sample)] * exact).sum(axis=1)
    print(f"longtail embed: {rate:.0f} sentences/s, cosine to float32 {cosine.mean():.4f} (lowest {cosine.min():.4f})")
    for name, peer in rates.items():
        print(f"{name}: {peer:.1f} sentences/s, so ours is {rate / peer:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
