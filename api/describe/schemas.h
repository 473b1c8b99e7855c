/* References to OpenAPI's components, the JSON Schema of an operator's body, and shapes. */
#pragma once

#include "api/describe/document.h"
#include "core/op/op.h"

/* {"$ref":"#/components/GROUP/NAME"} */
json_t *td_openapi_reference(const char *group, const char *name);
/* A reference to a schema, with the description unless that is empty. */
json_t *td_described_schema(const char *schema, td_string description);

json_t *td_op_body_schema(const td_op *op);

/* The extents of a type, with -1 for any size; its concatenated rows' if it is ragged. NULL if the rank is unknown. */
json_t *td_describe_shape(const td_tensor *type);
/* The same, but [B,-1,...] if it is ragged. */
json_t *td_describe_nested_shape(const td_tensor *type);
