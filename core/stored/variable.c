#include "core/stored/variable.h"

#include "core/op/sizes.h"

td_status td_variable_of(const td_declaration *input, bool row_wise, td_value *variable, td_error *err) {
    *variable = (td_value){.name = input->name, .place = {&td_place_inputs, input->name, 0}};
    td_tensor *type = &variable->tensor;
    *type = td_type_of(&input->type);
    if (!row_wise) return TD_OK;
    if (type->rank == 0 || td_size_is_fixed(td_row_count(type)))
        return td_fail(err, TD_ERR_SHAPE, &variable->place,
                       "input %s needs a row for each record, so its shape must start with -1; change that, make it a "
                       "constant, or remove \"row_wise\"",
                       input->name.bytes);
    if (td_has_whole_default(input))
        return td_fail(err, TD_ERR_SHAPE, &variable->place,
                       "the default of input %s is a whole batch; give one record's value, or remove \"row_wise\"",
                       input->name.bytes);
    return TD_OK;
}
