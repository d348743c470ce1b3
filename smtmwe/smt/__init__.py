"""The embedded phrase-based engine."""
