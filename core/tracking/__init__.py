"""Full-body motion from a headset and two controllers: estimate it, then simulate it."""
