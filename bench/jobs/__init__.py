"""The rows of the benchmark table."""
