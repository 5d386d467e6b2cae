"""Speakers check the corpus: sampling, Label Studio projects, aggregation, agreement and test sets."""
