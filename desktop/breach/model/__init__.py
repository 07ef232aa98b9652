"""The native model seen from Python: weights, tokens, runs and training. No Qt, no GL."""
