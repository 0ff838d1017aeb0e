"""What lets an artist see a result and overrule it: footprints, trails, markers and keys."""
