#include "tests/support/json_case.h"

#define MATRIX "{'inputs':{'x':[[1,2]]}}"
#define PAD "/v1/ops/lengths_pad?target_length=2&padding_value="
#define REFUSES(title, target, at, text) FAILS(title, target, MATRIX, 422, "invalid_argument", at, text)

static const struct CMUnitTest cases[] = {
    GIVES("list", "/v1/ops/Transpose?axes=0,1", MATRIX, "int64", "[1,2]", "[[1,2]]"),
    GIVES("bracketed list", "/v1/ops/Transpose?axes=[0,-1]", MATRIX, "int64", "[1,2]", "[[1,2]]"),
    GIVES("list of one", "/v1/ops/Transpose?axes=0", "{'inputs':[[1]]}", "int64", "[1]", "[1]"),
    GIVES("empty list", "/v1/ops/Transpose?axes=&", MATRIX, "int64", "[2,1]", "[[1],[2]]"),
    GIVES("op and args", "/v1/run?op=Transpose&args={\"axes\":[0,1]}", MATRIX, "int64", "[1,2]", "[[1,2]]"),
    GIVES("digits as a string", PAD "007", "{'inputs':[[['a']]]}", "string", "[2]", "['a','007']"),
    GIVES("comma in a string", PAD "1,2", "{'inputs':[[['a']]]}", "string", "[2]", "['a','1,2']"),
    GIVES("Python's infinity", PAD "-inf", "{'inputs':[[[0.5]]]}", "float64", "[2]", "[0.5,'-Infinity']"),
    GIVES("Python's True", PAD "True", "{'inputs':[[[false]]]}", "bool", "[2]", "[false,true]"),
    GIVES("Caffe2's dtype number", "/v1/ops/GivenTensorFill?dtype=2&values=1,2&shape=2", "{}", "int32", "[2]", "[1,2]"),
    REFUSES("plus that became a space", PAD "1e 5", "/args/padding_value", "%2B"),
    REFUSES("misspelt", "/v1/ops/Transpose?axse=1,0", "/args/axse", "'axes'"),
    REFUSES("twice", "/v1/ops/Transpose?axes=1,0&axes=1,0", "/args/axes", "twice"),
    REFUSES("list for a number", "/v1/ops/LengthsPad?target_length=2,3", "/args/target_length", "single value"),
    REFUSES("two operators", "/v1/ops/Transpose?op=Stack", "/op", "twice"),
    REFUSES("unknown layout", "/v1/ops/Transpose?layout=wide", "", "'wide'"),
    REFUSES("pointer escapes", "/v1/ops/Transpose?a/~=1", "/args/a~1~0", "'a/~'"),
    FAILS("unknown operator", "/v1/run?op=Transpoze", MATRIX, 404, "not_found", "/op", "'Transpose'"),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}
