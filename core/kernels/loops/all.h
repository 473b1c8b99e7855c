/* Every loop, for inclusion by one file per instruction set. */
#pragma once

#include "core/kernels/loops/block.h"
#include "core/kernels/loops/channels.h"
#include "core/kernels/loops/copy.h"
#include "core/kernels/loops/sequences.h"

#define TD_ISA_TABLE                                                                                                   \
    {                                                                                                                  \
        .transpose_block = transpose_block, .pack_channels = pack_channels, .unpack_channels = unpack_channels,        \
        .copy_strided = copy_strided, .interleave_rows = interleave_rows, .fill = fill,                                \
        .pad_sequences = pad_sequences, .repeat_rows = repeat_rows, .finish_streaming = finish_streaming,              \
    }
