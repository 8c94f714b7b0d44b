"""The warnings that a flag must ask for. They change nothing, and look only at a valid file."""
