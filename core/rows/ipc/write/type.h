/* A format string of Arrow's C Data Interface, as the IPC format says it. For C and C++. */
#pragma once

#include "core/rows/arrow/abi.h"
#include "core/rows/ipc/format.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TD_IPC_MOST_PARAMETERS = 3 };

typedef struct {
    td_ipc_type tag; /* 0 if it cannot be written */
    int32_t width;   /* the bytes of a value, an offset or a view */
    int parameter_count;
    int32_t parameters[TD_IPC_MOST_PARAMETERS]; /* the first slots of its table */
    const char *zone;                           /* of a timestamp, in the slot after those; or NULL */
} td_ipc_written_type;

/* That of the indices, if it has a dictionary. */
td_ipc_written_type td_ipc_type_to_write(const struct ArrowSchema *schema);

#ifdef __cplusplus
}
#endif
