"""What one page may cost. Size and depth decide removals; memory and time are backstops."""

MAX_PAGE_BYTES = 8 << 20  # Common Crawl cuts payloads at 5 MiB
MAX_LINES = 1_000_000  # each costs the later stages about 400 bytes
MAX_DEPTH = 10_000  # browsers stop nesting at 512
MAX_MEMORY_BYTES = 512 << 20
MAX_CPU_SECONDS = 30.0
