"""Finding translations: sentences, encoders, search, scoring, alignment and lexicons."""
