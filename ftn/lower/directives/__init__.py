"""OpenMP's host constructs and DO CONCURRENT, and the mechanisms that devices share with them."""
