"""The Panel app, and how its visitors share one process."""
