"""From a Frame to pixels, with OpenGL 3.3 core. Knows nothing of Transformers."""
