"""Beats that open a layer into its parts."""

from breach.scene.beats.catalogue import Catalogue

BEATS = Catalogue()
