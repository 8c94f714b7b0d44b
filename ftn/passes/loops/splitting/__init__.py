"""Passes that cut the range of a loop where its iterations start to behave differently."""
