"""Each variable's data-sharing attribute on each construct, decided once, with the reason."""
