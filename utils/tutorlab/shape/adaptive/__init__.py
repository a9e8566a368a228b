"""An attacker that reads each reply, and chooses its next move."""
