"""Characters, clips and the maths of poses."""
