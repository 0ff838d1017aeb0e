"""A plan for the whole body from a headset and two controllers."""
