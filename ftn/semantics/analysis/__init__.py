"""What statements may read and write, and what follows from that.

Each answer is "may" unless there is proof. A module imports only from those above it:

    nesting, affine   the shape of statements; subscripts as polynomials
    accesses          the designators that statements name
    overlap           whether two designators can share storage
    sequences         the elements that an element argument stands for
    callees           the procedures that a statement runs, finalizers included
    direct_effects    the memory behind the designators
    summaries         the memory that a procedure reaches other than through its arguments
    effects           both together: all that statements may read and write
    dependence        whether two effects can meet in different iterations of a loop
    liveness          whether a value outlives the iteration that assigned it
    temporaries       which array assignments need a temporary
    locality          how the iterations of a DO CONCURRENT can be kept apart
"""
