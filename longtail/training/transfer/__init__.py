"""Labels for a language that has none: from keywords, from an LLM, or from another language."""
