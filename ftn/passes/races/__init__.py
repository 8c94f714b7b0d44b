"""`-fcheck=races`."""
