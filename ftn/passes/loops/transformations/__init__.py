"""Loop transformations. Each checks that it is legal, and never asks whether it pays."""
