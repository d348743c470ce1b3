"""Numbers with their signs, currencies and units: parsing, comparison and notation."""
