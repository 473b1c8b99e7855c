/* Compiled once for each instruction set. The portable vectors are 16 bytes: SSE2 on x86-64, NEON on Arm. */
#include "core/kernels/loops/block.h"
#include "core/kernels/loops/channels.h"
#include "core/kernels/loops/copy.h"
#include "core/kernels/loops/sequences.h"

TD_DEFINE_VARIANT(td_move_loops, td_move_loops_by_isa) = {
    .transpose_block = transpose_block,
    .pack_channels = pack_channels,
    .unpack_channels = unpack_channels,
    .copy_strided = copy_strided,
    .interleave_rows = interleave_rows,
    .fill = fill,
    .pad_sequences = pad_sequences,
    .repeat_rows = repeat_rows,
    .finish_streaming = finish_streaming,
};
