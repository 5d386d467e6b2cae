"""Common Crawl: its crawls by name, and its columnar index."""
