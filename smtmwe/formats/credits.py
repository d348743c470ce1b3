"""The entries in which translators write their own names. Their targets are not translations."""

CREDIT_SKIP_REASON = "translators' credits"

_CREDIT_SOURCES = ("translator-credits", "translator_credits", "translators-credits")
_KDE_CREDIT_CONTEXTS = (
    "NAME OF TRANSLATORS",
    "EMAIL OF TRANSLATORS",
    "ROLES OF TRANSLATORS",
    "CREDIT_FOR_TRANSLATORS",
)
_KDE_CREDIT_PREFIXES = tuple(f"_: {context}\n" for context in _KDE_CREDIT_CONTEXTS)
"""KDE 3 has the context at the start of the source."""


def is_credit_entry(source: str, context: str | None = None) -> bool:
    """Return whether the entry with `source` and `context` is GNOME's or KDE's for credits."""
    return (
        source.strip().lower() in _CREDIT_SOURCES
        or context in _KDE_CREDIT_CONTEXTS
        or source in _KDE_CREDIT_CONTEXTS  # In KDE's manuals.
        or source.startswith(_KDE_CREDIT_PREFIXES)
    )
