"""The learned policy: servos that follow a reference, and a search among their tries."""
