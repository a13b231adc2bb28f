"""How these kernels are compiled. None allocates, so none needs reference counts."""

from tailchase_server.search.kernels import kernel

# A kernel that Python calls, once for the whole batch.
outer = kernel(_nrt=False, error_model="numpy")
# A kernel that only other kernels call. A real call would copy every array's description.
inner = kernel(_nrt=False, error_model="numpy", no_cpython_wrapper=True, forceinline=True)
