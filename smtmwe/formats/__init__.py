"""Readers and writers of PO, MO, XLIFF, TMX, CUPT, spreadsheet and XML files."""
