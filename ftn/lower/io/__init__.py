"""I/O statements, as the calls that runtime/include/io.h describes."""
