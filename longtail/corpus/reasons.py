"""What each `reason` in `removed` means."""

REASONS = {
    "blocklist": "on a blocked domain",
    "takedown": "taken down on request",
    "noai": "opted out with noai",
    "tdm_reservation": "reserved against text and data mining",
    "damaged_record": "cut off or malformed in the file",
    "no_text": "no main text",
    "too_short": "too little text",
    "symbols": "more symbols or numbers than words",
    "repetition": "repeats itself",
    "junk_lines": "only menus, spam and the like",
    "no_language": "not in any language",
    "exact_duplicate": "the same text as a kept page",
    "near_duplicate": "nearly the same text as a kept page",
    "repeated_lines": "only lines that its host repeats",
    "over_quota": "its language or host had filled its quota",
    "too_large": "over the size limit",
    "too_deep": "nested too deeply to parse",
    "parser_crash": "crashed the parser",
    "parser_timeout": "took too long to parse",
    "out_of_memory": "took too much memory to parse",
}
