"""What the hands rest on: rails, things that they are told to hold, and the artist's markers."""
