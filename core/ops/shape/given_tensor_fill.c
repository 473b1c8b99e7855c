#include "core/op/sizes.h"

#include <inttypes.h>

enum { X };
enum { VALUES, DTYPE, SHAPE, EXTRA_SHAPE, INPUT_AS_SHAPE };

static int64_t item_count(const td_arg *list) {
    return list->given ? list->tensor.shape[0] : 0;
}

static td_status check_args(td_call *call) {
    const td_arg *args = call->args;
    const td_tensor *x = call->in[X];
    td_dtype dtype = (td_dtype)args[DTYPE].integer, own = (td_dtype)call->op->args[DTYPE].fallback;
    if (call->op->alias_of && dtype != own)
        return td_fail_arg(call, DTYPE, TD_ERR_ARG, "dtype is %s, but %s makes %s", td_dtype_name(dtype),
                           call->op->name, td_dtype_name(own));
    if (x && item_count(&args[SHAPE]) > 0)
        return td_fail_arg(call, SHAPE, TD_ERR_ARG, "give shape or the input x, not both; extra_shape adds to x's");
    if (!x && item_count(&args[EXTRA_SHAPE]) > 0)
        return td_fail_arg(call, EXTRA_SHAPE, TD_ERR_ARG, "extra_shape needs the input x; without it, give shape");
    if (!x && args[INPUT_AS_SHAPE].integer)
        return td_fail_arg(call, INPUT_AS_SHAPE, TD_ERR_ARG, "input_as_shape needs the input x");
    if (x && args[INPUT_AS_SHAPE].integer && !td_dtype_in(x->dtype, TD_INTEGERS))
        return td_fail_input(call, X, TD_ERR_DTYPE, "with input_as_shape, x must be integers, not %s",
                             td_dtype_name(x->dtype));
    return TD_OK;
}

/* How many extents x gives, or TD_UNKNOWN_RANK. */
static int64_t extents_from_input(const td_call *call) {
    const td_tensor *x = call->in[X];
    if (!call->args[INPUT_AS_SHAPE].integer) return x->rank;
    return td_is_type(x) ? TD_UNKNOWN_RANK : (int64_t)td_tensor_count(x);
}

/* The output has its rank. Sizes that the values of x give are left unknown. */
static void infer_sizes(td_call *call) {
    const td_tensor *x = call->in[X];
    const td_arg *rest = &call->args[x ? EXTRA_SHAPE : SHAPE];
    td_tensor *out = call->out;
    int64_t first_of_rest = out->rank - item_count(rest);
    for (int axis = 0; axis < out->rank; axis++) {
        if (axis >= first_of_rest) {
            int64_t size = td_index_at(&rest->tensor, (size_t)(axis - first_of_rest));
            if (td_size_is_fixed(size)) out->shape[axis] = size;
        } else if (x && !call->args[INPUT_AS_SHAPE].integer) {
            out->shape[axis] = x->shape[axis];
        }
    }
}

static td_status fill_infer(td_call *call) {
    const td_arg *args = call->args;
    TD_TRY(check_args(call));
    int64_t rank = call->in[X] ? extents_from_input(call) : item_count(&args[SHAPE]);
    if (rank != TD_UNKNOWN_RANK) rank += item_count(&args[EXTRA_SHAPE]);
    TD_TRY(td_call_check_rank(call, rank));
    *call->out = td_type((td_dtype)args[DTYPE].integer, (int)rank, false);
    infer_sizes(call);
    return TD_OK;
}

static td_status append_extents(td_call *call, const td_tensor *extents, const char *name, const td_place *place) {
    td_tensor *out = call->out;
    TD_TRY(td_call_check_rank(call, out->rank + extents->shape[0]));
    for (size_t i = 0; i < (size_t)extents->shape[0]; i++) {
        int64_t extent = td_index_at(extents, i);
        if (extent < 0)
            return td_fail(call->err, TD_ERR_VALUE, place, "%s[%zu] is %" PRId64 ", which is negative", name, i,
                           extent);
        out->shape[out->rank++] = extent;
    }
    return TD_OK;
}

static td_status start_shape_from_input(td_call *call) {
    const td_tensor *x = call->in[X];
    if (!call->args[INPUT_AS_SHAPE].integer) {
        call->out->rank = x->rank;
        memcpy(call->out->shape, x->shape, sizeof x->shape);
        return TD_OK;
    }
    if (x->rank != 1 || x->shape[0] == 0)
        return td_fail_input(call, X, TD_ERR_SHAPE,
                             "with input_as_shape, x must be a flat list that is not empty, but has shape %s",
                             td_shape_text(x).text);
    return append_extents(call, x, "x", call->input_places[X]);
}

static td_status fill_run(td_call *call) {
    const td_tensor *values = &call->args[VALUES].tensor;
    td_tensor *out = call->out;
    if (call->in[X]) TD_TRY(start_shape_from_input(call));
    size_t rest = call->in[X] ? EXTRA_SHAPE : SHAPE;
    if (call->args[rest].given)
        TD_TRY(append_extents(call, &call->args[rest].tensor, call->op->args[rest].name, call->args[rest].place));
    TD_TRY(td_tensor_check_size(out, call->arena, call->err));
    if (td_tensor_count(values) != td_tensor_count(out))
        return td_fail_arg(call, VALUES, TD_ERR_SHAPE, "values has %zu items but shape %s needs %zu",
                           td_tensor_count(values), td_shape_text(out).text, td_tensor_count(out));
    out->data = values->data;
    return TD_OK;
}

/* The dtype that each number in Caffe2's TensorProto.DataType stands for. */
static const char *const caffe2_numbers[] = {"",       "float32", "int32", "", "string",  "bool",    "uint8", "int8",
                                             "uint16", "int16",   "int64", "", "float16", "float64", NULL};

static const td_input_spec fill_inputs[] = {
    {"x", "Gives the shape, in place of `shape`.", TD_ANY, TD_IN_OPTIONAL | TD_IN_TABLE}, {0}};
static const td_output_spec fill_outputs[] = {{"output", "The values, in the shape."}, {0}};

/* The operator and its aliases take the same args, but for the default of `dtype`. */
#define FILL_ARGS(default_dtype)                                                                                       \
    ((const td_arg_spec[]){                                                                                            \
        {"values", "The elements, in row-major order.", TD_ARG_RESULTS, TD_ARG_REQUIRED},                              \
        {"dtype", "A name, or Caffe2's number for it.", TD_ARG_DTYPE, .fallback = (default_dtype), .dtypes = TD_ANY,   \
         .choices = caffe2_numbers},                                                                                   \
        {"shape", "A scalar if absent or empty.", TD_ARG_INTEGERS, TD_ARG_OPTIONAL},                                   \
        {"extra_shape", "Follows the shape that `x` gives.", TD_ARG_INTEGERS, TD_ARG_OPTIONAL},                        \
        {"input_as_shape", "Take the values of `x` as the shape, not its shape.", TD_ARG_FLAG},                        \
        {0},                                                                                                           \
    })
#define FILL_REFERENCE(op_name)                                                                                        \
    "`numpy.reshape` of the values. It follows Caffe2 `" op_name                                                       \
    "`, which the tests do not run, except that Caffe2 rounds float64 values to float32."
#define FILL_EXAMPLE(values) "{\"args\":{\"values\":" values ",\"shape\":[2,2]}}"

const td_op td_op_given_tensor_fill = {
    .name = "GivenTensorFill",
    .summary = "Makes a tensor of the given values.",
    .details = "The count of values must match the shape: nothing is broadcast. A value that the dtype cannot hold is "
               "an error.",
    .reference = FILL_REFERENCE("GivenTensorFill"),
    .example = FILL_EXAMPLE("[0.5,1,1.5,2]"),
    .inputs = fill_inputs,
    .args = FILL_ARGS(TD_FLOAT32),
    .outputs = fill_outputs,
    .rows = {TD_ROWS_ACROSS},
    .infer = fill_infer,
    .run = fill_run,
};

/* Caffe2 has a name of its own for each dtype. */
#define ALIAS(op_name, dtype, dtype_name, example_values)                                                              \
    {                                                                                                                  \
        .name = (op_name), .alias_of = &td_op_given_tensor_fill, .summary = "GivenTensorFill for " dtype_name ".",     \
        .details = "Any other `dtype` is an error.", .reference = FILL_REFERENCE(op_name),                             \
        .example = FILL_EXAMPLE(example_values), .inputs = fill_inputs, .args = FILL_ARGS(dtype),                      \
        .outputs = fill_outputs, .rows = {TD_ROWS_ACROSS}, .infer = fill_infer, .run = fill_run,                       \
    }

const td_op td_op_given_tensor_int_fill = ALIAS("GivenTensorIntFill", TD_INT32, "int32", "[1,2,3,4]");
const td_op td_op_given_tensor_int16_fill = ALIAS("GivenTensorInt16Fill", TD_INT16, "int16", "[1,2,3,4]");
const td_op td_op_given_tensor_int64_fill = ALIAS("GivenTensorInt64Fill", TD_INT64, "int64", "[1,2,3,4]");
const td_op td_op_given_tensor_double_fill = ALIAS("GivenTensorDoubleFill", TD_FLOAT64, "float64", "[0.1,0.2,0.3,0.4]");
const td_op td_op_given_tensor_bool_fill = ALIAS("GivenTensorBoolFill", TD_BOOL, "bool", "[true,false,false,true]");
const td_op td_op_given_tensor_string_fill =
    ALIAS("GivenTensorStringFill", TD_STRING, "string", "[\"a\",\"b\",\"c\",\"d\"]");
