#include "core/describe/op_list.h"

#include "core/describe/op_description.h"
#include "core/ops/registry.h"

void td_write_op_list(td_output *out) {
    td_output_text(out, "{\"ops\":[");
    for (size_t i = 0; i < td_op_count; i++) {
        if (i) td_output_text(out, ",");
        td_write_op_description(out, td_ops[i]);
    }
    td_output_text(out, "]}");
}
