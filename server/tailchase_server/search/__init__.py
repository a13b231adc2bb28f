"""Search algorithms, their state, and the compilation of their kernels. They know no bot."""
