"""Every setting, defined once for the flags, the TOML file and the Python API. Imports stay light here."""
