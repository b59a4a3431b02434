"""Collections of a lab's own reactions, as immutable Parquet files. See docs/storage.md."""
