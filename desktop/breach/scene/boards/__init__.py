"""Flat diagrams for the beats that explain one step: tile equations, tables of numbers, charts."""
