"""Terminology extraction from a monolingual corpus or a translation memory."""
