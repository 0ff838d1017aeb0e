"""Fit a clip to planned footsteps: feet, waist, trunk and legs."""
