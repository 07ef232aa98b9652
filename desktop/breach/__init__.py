"""A Transformer you can read. The names in `__all__` are public; everything else is internal."""
