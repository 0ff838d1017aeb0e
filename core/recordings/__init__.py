"""Readers of VR recordings."""
