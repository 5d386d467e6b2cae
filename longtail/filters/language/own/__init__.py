"""Our own model: how it reads words, scores languages and is trained. Its weights are in `shipped`."""
