"""Scheduling OpenACC loops. It needs whole procedures, so it runs when the file is analyzed."""
