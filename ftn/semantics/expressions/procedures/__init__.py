"""References to procedures: choosing one, and matching its arguments."""
