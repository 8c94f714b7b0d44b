! Of nvfortran's array functions for device data, the compiler adds count_prefix.
module cutensorex
end module
