"""Source locations, diagnostics and options, shared by every stage."""
