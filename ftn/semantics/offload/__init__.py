"""OpenACC, and the device constructs of OpenMP: what is mapped, and which loops are spread."""
