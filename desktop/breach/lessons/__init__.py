"""Lessons: Markdown files whose steps are beats of the deck. docs/lessons.md describes the format."""

from breach.lessons.lesson import Chapter, Lesson, Press, Step
from breach.lessons.reading import SHIPPED, read_lesson
from breach.lessons.writing import append_step, copy_lesson

__all__ = ["SHIPPED", "Chapter", "Lesson", "Press", "Step", "append_step", "copy_lesson", "read_lesson"]
