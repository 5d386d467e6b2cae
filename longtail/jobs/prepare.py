"""Readies a machine, or an image, for workers that have no internet."""

from tempfile import TemporaryDirectory
from typing import Any

from longtail.corpus.sample import sample_warc
from longtail.jobs.build import build
from longtail.settings.build import PrepareSettings
from longtail.settings.mining import EncoderSettings
from longtail.storage import files


def prepare(**settings: Any) -> dict[str, str]:
    """Download the models into the Hugging Face cache, compile the kernels, and return each model's version."""
    chosen, versions = PrepareSettings.load(**settings), {}
    if chosen.mining:
        from longtail.mining.encoders import check_encoder

        versions[chosen.encoder] = check_encoder(chosen.only(EncoderSettings))
    with TemporaryDirectory(prefix="longtail-") as folder:
        files.write_bytes(crawl := f"{folder}/sample.warc.gz", sample_warc())
        models = {"lid": chosen.lid, "line_model": chosen.line_model, "workers": 1}
        build(crawl, f"{folder}/all", **models)
        return build(crawl, f"{folder}/some", languages="hsb", **models).batches[0].models | versions  # other kernels
