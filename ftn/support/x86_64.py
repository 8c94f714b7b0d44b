"""What is particular to x86-64 Linux: processors, vector maths names and the C calling convention.

The driver reads this at start-up, so it imports nothing.
"""

TRIPLE = "x86_64-unknown-linux-gnu"
DATA_LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

# With 16-byte compare-and-swap inline, no program needs libatomic.
BASE_FEATURES = "+cx16"

# Arguments passed in vector registers, after which the rest go on the stack.
FLOAT_ARGUMENT_REGISTERS = 8

# Static data of this size goes in the large sections, so that a program may have more than 2 GiB.
LARGE_DATA_BYTES = 16 << 20

NARROWEST_VECTOR = 128  # bits

# How inline assembly asks for a value of each type in a register.
REGISTER_CONSTRAINTS = {"float": "x", "double": "x", "x86_fp80": "{st}", "i32": "r", "i64": "r"}

PLATFORM_MACROS = {
    "__x86_64__": "1",
    "__linux__": "1",
    "__unix__": "1",
    "__ELF__": "1",
    "__LP64__": "1",
    "_LP64": "1",
    "__CHAR_BIT__": "8",
    "__SIZEOF_INT__": "4",
    "__SIZEOF_LONG__": "8",
    "__SIZEOF_POINTER__": "8",
    "__SIZEOF_SIZE_T__": "8",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__BYTE_ORDER__": "1234",
}

# Each vector extension, weakest first, with its letter in libmvec's names and its width in bits.
VECTOR_EXTENSIONS = {
    "sse2": ("b", 128),
    "avx": ("c", 256),
    "avx2": ("d", 256),
    "avx512f": ("e", 512),
}

# The values of -march, each with its strongest vector extension.
PROCESSORS = {
    name: extension
    for extension, names in {
        "sse2": "x86-64 x86-64-v2 nocona core2 corei7 nehalem westmere atom silvermont goldmont "
        "tremont k8 opteron amdfam10 barcelona",
        "avx": "sandybridge ivybridge corei7-avx core-avx-i bdver1 bdver2 bdver3 btver2",
        "avx2": "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake "
        "arrowlake lunarlake sierraforest bdver4 znver1 znver2 znver3",
        "avx512f": "x86-64-v4 skylake-avx512 cascadelake cooperlake cannonlake icelake-client "
        "icelake-server tigerlake rocketlake sapphirerapids emeraldrapids graniterapids knl "
        "znver4 znver5",
    }.items()
    for name in names.split()
}
