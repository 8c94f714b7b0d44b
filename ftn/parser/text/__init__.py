"""From files to logical statements: preprocessing and prescanning."""
