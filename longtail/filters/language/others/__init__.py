"""The models that vote beside ours."""
