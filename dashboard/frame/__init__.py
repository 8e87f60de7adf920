"""Everything that a page shows, as typed data."""
