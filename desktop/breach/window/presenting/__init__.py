"""Presenting a lesson: full screen for the room, notes for the teacher, and a clicker."""
