"""A line model for your own corpus: sample, label with an LLM, group the labels, fit and calibrate."""
