"""More training data: `translate` a table, `backtranslate` a corpus, `substitute` words, or label by `keywords` or
have an LLM `write`. Each row says where its label came from."""

from longtail.jobs.augment.translated import backtranslate, translate
from longtail.jobs.augment.worded import keywords, substitute, write

__all__ = ["backtranslate", "keywords", "substitute", "translate", "write"]
