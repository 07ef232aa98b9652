"""From a run's numbers and the view settings to a Frame: plain arrays and labels. No Qt, no GL."""
