"""More training data: `translate` a table, `backtranslate` a corpus, `substitute` words, or label by `keywords` or
have an LLM `write`. Each row says where its label came from."""

from longtail.errors import require_extra

require_extra("train", "regex")  # before the imports that need it

from longtail.jobs.augment.translated import backtranslate, translate  # noqa: E402
from longtail.jobs.augment.worded import keywords, substitute, write  # noqa: E402

__all__ = ["backtranslate", "keywords", "substitute", "translate", "write"]
