"""From a source to pages, from a page to text, and the dataset on storage."""
