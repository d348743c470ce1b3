"""Writing minimal PO catalogs for the corpus tests."""


def format_catalog(language_code, pairs):
    """Return a PO file with `pairs`, whose header declares `language_code`, which may be empty."""
    header = f'msgid ""\nmsgstr "Language: {language_code}\\n"\n\n'
    return header + "".join(f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in pairs)
