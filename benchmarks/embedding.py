"""`longtail embed` against sentence-transformers and, if installed, CTranslate2.

    python benchmarks/embedding.py FILE [ENCODER]

Each has all usable cores, and time is by the clock. Our start-up counts, and the peers' loading is left out.
On a GPU the peer runs in half precision at its best batch size. The peers get the first lines only.
"""

import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

import longtail
from longtail.devices import best_device, usable_cores
from longtail.mining.encoders.checkpoint import find_model
from longtail.mining.inputs import read_sentences
from longtail.settings.mining import EncoderSettings

DEFAULT_ENCODER = EncoderSettings().encoder
GPU = best_device() == "cuda"  # this also spares the peer cuDNN's slow attention
PEER_LINES = 65_536 if GPU else 1000


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def ctranslate2_seconds(model, name, folder, lines):
    import ctranslate2

    ctranslate2.converters.TransformersConverter(str(find_model(name))).convert(f"{folder}/ct2", quantization="int8")
    encoder = ctranslate2.Encoder(f"{folder}/ct2", compute_type="int8", intra_threads=usable_cores())

    def encode():
        ids = sorted(model.tokenizer(lines)["input_ids"], key=len)
        return [encoder.forward_batch(ids[start : start + 32]) for start in range(0, len(ids), 32)]

    return timed(encode)[1]


def main(path, name=DEFAULT_ENCODER):
    lines = [text for _, text, _ in read_sentences(path)]
    model, sample = SentenceTransformer(name), lines[:PEER_LINES]
    exact, seconds = timed(model.encode, sample[:8000])
    rates = {"sentence-transformers' default": len(exact) / seconds}
    with tempfile.TemporaryDirectory() as folder:
        if GPU:
            for size in (256, 1024, 2048):
                seconds = timed(model.half().encode, sample, batch_size=size)[1]
                rates[f"sentence-transformers, float16, batches of {size}"] = len(sample) / seconds
        elif find_spec("ctranslate2"):
            rates["CTranslate2, int8"] = len(sample) / ctranslate2_seconds(model, name, folder, sample)
        Path(folder, "lines.txt").write_text("\n".join(lines), encoding="utf-8")
        rate = len(lines) / timed(longtail.embed, f"{folder}/lines.txt", f"{folder}/vectors.npy", encoder=name)[1]
        cosine = (np.load(f"{folder}/vectors.npy", mmap_mode="r")[: len(exact)] * exact).sum(axis=1)
    print(f"longtail embed: {rate:.0f} sentences/s, cosine to float32 {cosine.mean():.5f} (lowest {cosine.min():.5f})")
    for peer, peer_rate in rates.items():
        print(f"{peer}: {peer_rate:.1f} sentences/s, so ours is {rate / peer_rate:.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
