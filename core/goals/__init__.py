"""Soft wishes. Each bends a plan's guide, before its contacts are made to hold."""
