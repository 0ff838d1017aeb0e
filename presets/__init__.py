"""Data only: name tables, anchor weights and measured curves."""
