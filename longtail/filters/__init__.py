"""What is known about a text: Arrow arrays in, columns out, no I/O."""
