"""What makes a plan: a route, a clip's own timing, a seat."""
