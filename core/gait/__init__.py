"""What clips say about a character's gaits, and what studies say about people's."""
