"""Translates texts with a model or an LLM, carries span labels across, and substitutes words."""
