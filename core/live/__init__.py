"""The causal remapper: one sample in, one sample out, with no knowledge of the next."""
