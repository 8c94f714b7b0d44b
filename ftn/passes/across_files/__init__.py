"""Link-time optimization, in the manner of LLVM's ThinLTO.

Each file stays a module of its own, with its own options. From summaries alone, `planning` chooses
the procedures of other files that it should have copies of. `importing` adds those copies, and the
ordinary passes then inline and specialize them as they do the file's own.
"""
