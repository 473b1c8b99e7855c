/* References to OpenAPI's components, and the JSON Schema of an operator's body. */
#pragma once

#include "api/describe/document.h"
#include "core/op/op.h"

/* {"$ref":"#/components/GROUP/NAME"} */
json_t *td_openapi_reference(const char *group, const char *name);
/* A reference to a schema, with the description unless that is empty. */
json_t *td_described_schema(const char *schema, td_string description);

json_t *td_op_body_schema(const td_op *op);
