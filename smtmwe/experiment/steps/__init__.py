"""The steps of a run: data, MWE resources, augmentation and evaluation."""
