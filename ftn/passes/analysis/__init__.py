"""What the passes know about the IR. Nothing here changes it."""
