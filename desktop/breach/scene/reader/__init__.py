"""The reader on the deck. Nothing here is imported until one of its beats is asked for."""
