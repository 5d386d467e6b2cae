"""Text classifiers: linear models on embeddings and n-grams, joined by a tuned network if one is asked for."""
