"""Analyses of the typed tree that lowering and the directive checks share."""
