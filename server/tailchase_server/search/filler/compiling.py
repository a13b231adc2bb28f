"""How the filler's kernels are compiled. None allocates, so none needs reference counts."""

from tailchase_server.search.kernels import kernel

# Called from Python.
outer = kernel(_nrt=False, error_model="numpy")
# Called only by kernels. Without a Python wrapper it compiles faster.
inner = kernel(_nrt=False, error_model="numpy", no_cpython_wrapper=True)
inlined = kernel(_nrt=False, error_model="numpy", no_cpython_wrapper=True, forceinline=True)
