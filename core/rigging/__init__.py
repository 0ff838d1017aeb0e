"""Make sense of a skeleton: which bone is which, and where its skin is."""
