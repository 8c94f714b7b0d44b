"""OpenACC's executable directives."""
