"""The kinematic solver: it bends a plan's guide until every contact holds."""
