"""The HTTP service, which implements LibreTranslate's API. It needs the `serve` extra."""
