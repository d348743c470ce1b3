"""Finding, reading, validating, splitting and filtering sentence pairs."""
