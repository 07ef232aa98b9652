"""The reader: an encoder that calls a snippet of code safe or vulnerable. The mirror never imports it."""
