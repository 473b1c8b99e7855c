/* JSON Schemas for the bodies that one operator or one pipeline takes. */
#pragma once

#include "api/describe/document.h"
#include "core/op/op.h"

/* {"$ref":"#/components/GROUP/NAME"} */
json_t *td_openapi_reference(const char *group, const char *name);

json_t *td_op_body_schema(const td_op *op);
void td_write_pipeline_body_schema(td_output *out, const td_stored *stored);
