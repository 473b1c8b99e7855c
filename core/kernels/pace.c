#include "core/kernels/pace.h"

size_t td_piece_bytes = 16 << 20;
