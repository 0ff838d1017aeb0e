"""What a clip says about its walk: soles, footfalls and the cycle to repeat."""
