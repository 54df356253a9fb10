"""How every per-pixel loop is compiled."""

import numba

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")
inline = numba.njit(inline="always", error_model="numpy")
