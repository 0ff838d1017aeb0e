"""Clips that a game engine can use as they are."""
