"""The pipeline from raw messages to checked translations, which every engine shares."""
