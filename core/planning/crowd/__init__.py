"""Routes and timings that keep people apart: prioritised planning with space-time reservations."""
