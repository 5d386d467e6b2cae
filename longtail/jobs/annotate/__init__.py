"""The annotation loop: `sample`, `upload`, `download` (or `ask` an LLM), `score`, then `aggregate` or `split`."""

from longtail.jobs.annotate.collect import ask, download, upload
from longtail.jobs.annotate.count import aggregate, score
from longtail.jobs.annotate.handover import split
from longtail.jobs.annotate.prepare import sample

__all__ = ["aggregate", "ask", "download", "sample", "score", "split", "upload"]
