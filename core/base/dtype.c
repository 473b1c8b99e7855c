#include "core/base/dtype.h"

#include "core/base/names.h"

const td_dtype_traits td_dtypes[TD_DTYPE_COUNT] = {
    [TD_BOOL] = {"bool", "BOOL", "BOOL", 'b', 1},       [TD_INT8] = {"int8", "I8", "INT8", 'i', 1},
    [TD_INT16] = {"int16", "I16", "INT16", 'i', 2},     [TD_INT32] = {"int32", "I32", "INT32", 'i', 4},
    [TD_INT64] = {"int64", "I64", "INT64", 'i', 8},     [TD_UINT8] = {"uint8", "U8", "UINT8", 'u', 1},
    [TD_UINT16] = {"uint16", "U16", "UINT16", 'u', 2},  [TD_UINT32] = {"uint32", "U32", "UINT32", 'u', 4},
    [TD_UINT64] = {"uint64", "U64", "UINT64", 'u', 8},  [TD_FLOAT16] = {"float16", "F16", "FP16", 'f', 2},
    [TD_FLOAT32] = {"float32", "F32", "FP32", 'f', 4},  [TD_FLOAT64] = {"float64", "F64", "FP64", 'f', 8},
    [TD_BFLOAT16] = {"bfloat16", "BF16", "BF16", 0, 2}, [TD_STRING] = {"string", NULL, "BYTES", 'U', sizeof(td_string)},
};

td_status td_dtype_parse(td_string name, const td_place *place, td_dtype *dtype, td_error *err) {
    for (*dtype = 0; *dtype < TD_DTYPE_COUNT; (*dtype)++)
        if (td_name_matches(name, td_dtype_name(*dtype)) || td_name_matches(name, td_dtypes[*dtype].protocol_name))
            return TD_OK;
    bool is_float = td_name_matches(name, "float");
    *dtype = is_float ? TD_FLOAT32 : TD_FLOAT64;
    if (is_float || td_name_matches(name, "double")) return TD_OK;

    td_hint hint = {.typed = name};
    for (td_dtype known = 0; known < TD_DTYPE_COUNT; known++) td_hint_offer(&hint, td_str(td_dtype_name(known)));
    return td_fail(err, TD_ERR_ARG, place, "%s: unknown dtype %s%s", td_place_text(place).text, td_quote(name).text,
                   td_hint_text(&hint).text);
}

td_phrase td_dtype_set_text(td_dtype_set set) {
    static const struct {
        td_dtype_set members;
        const char *text;
    } groups[] = {{TD_ANY, "any dtype"},
                  {TD_NUMBERS, "a number dtype"},
                  {TD_INTEGERS, "an integer dtype"},
                  {TD_FLOATS, "a float dtype"}};
    td_phrase phrase = {""};
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if ((set & groups[i].members) == groups[i].members) {
            phrase = td_phrase_of("%s", groups[i].text);
            set &= ~groups[i].members;
        }
    for (td_dtype dtype = 0; dtype < TD_DTYPE_COUNT; dtype++)
        if (td_dtype_in(dtype, set)) {
            bool is_last = set >> dtype == 1;
            const char *joint = is_last ? " or " : ", ";
            if (!phrase.text[0]) joint = "";
            phrase = td_phrase_of("%s%s%s", phrase.text, joint, td_dtype_name(dtype));
        }
    return phrase;
}
