"""Files on disk or at any fsspec URL."""
