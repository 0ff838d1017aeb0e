"""The whole-body controller: inverse dynamics, and steps that move to keep the balance."""
