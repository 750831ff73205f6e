"""What is added to Numba for the kernels' sake. No code outside this folder knows its insides, or LLVM's."""
