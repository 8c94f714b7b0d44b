"""The intermediate representation. It knows no tree."""
