"""Label Studio's formats and its API."""
