"""Pretrained models in the Hugging Face format."""
