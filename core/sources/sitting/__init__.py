"""Sitting down, staying and standing up."""
