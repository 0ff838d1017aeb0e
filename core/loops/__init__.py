"""A seamless cycle, from the steady part of a route."""
