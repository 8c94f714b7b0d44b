"""The glue through which another language calls Fortran, and is called by it.

In both directions the arguments are an array of *cells*: first one for the result, if there is
any, then one for each dummy. A cell is the address of a descriptor that ends with the dynamic type,
or null for an absent argument. The cell of an allocatable or a pointer is that variable itself.
So the other side knows one layout, and no calling convention.
"""
