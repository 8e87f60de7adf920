"""Built-in samples, the readers of users’ own files, and trained models."""
