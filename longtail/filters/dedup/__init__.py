"""Exact and near-duplicate pages, and lines that a host repeats."""
