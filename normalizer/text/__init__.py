"""Tokens, protected spans and letter case. Nothing here needs a model."""
