"""What shortens the time that Python takes to load the compiler."""
