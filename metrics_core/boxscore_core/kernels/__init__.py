"""The numba loops. They trust their arguments, allocate nothing and release the GIL."""
