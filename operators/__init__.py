"""Buttons, and the settings that they read."""
