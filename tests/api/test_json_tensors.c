/* The forms of a tensor in JSON, and how dtypes are inferred. */
#include "tests/support/json_case.h"

/* Stack of one input adds an axis and changes nothing else; LengthsPad shows where sequences end. */
#define STACK "/v1/ops/Stack"
#define PAD "/v1/ops/LengthsPad?target_length=2"
#define EXPAND "/v1/ops/SequenceExpandAs"
#define X(tensor) "{'inputs':[" tensor "]}"
#define AS(dtype, data) "{'dtype':'" dtype "','data':" data "}"
#define READS(title, tensor, dtype, shape, data) GIVES(title, STACK, X(tensor), dtype, shape, "[" data "]")
#define REFUSES(title, tensor, code, at, text) FAILS(title, STACK, X(tensor), 422, code, "/inputs/" at, text)

static const struct CMUnitTest cases[] = {
    READS("scalar", "7", "int64", "[1]", "7"),
    READS("string", "'a'", "string", "[1]", "'a'"),
    READS("matrix", " [ [1 , 2] ,\n[3,\t4 ] ]", "int64", "[1,2,2]", "[[1,2],[3,4]]"),
    READS("booleans", "[true,false]", "bool", "[1,2]", "[true,false]"),
    READS("int64 limits", "[-9223372036854775808,9223372036854775807]", "int64", "[1,2]",
          "[-9223372036854775808,9223372036854775807]"),
    READS("uint64 alone holds them", "[1,18446744073709551615]", "uint64", "[1,2]", "[1,18446744073709551615]"),
    READS("numbers", "[2,0.1,-0.0,1E-30]", "float64", "[1,4]", "[2.0,0.1,-0.0,1e-30]"),
    READS("non-finite", "[NaN,Infinity,-Infinity,null]", "float64", "[1,4]", "['NaN','Infinity','-Infinity','NaN']"),
    READS("quoted non-finite", AS("float", "['NaN','-Infinity']"), "float32", "[1,2]", "['NaN','-Infinity']"),
    READS("bare strings stay strings", "['NaN','1']", "string", "[1,2]", "['NaN','1']"),
    READS("escapes", "['\\u00e9\\ud83d\\ude00\\/\\n\\u0000','],[']", "string", "[1,2]", "['é😀/\\n\\u0000','],[']"),
    READS("empty list", "[]", "float64", "[1,0]", "[]"),
    READS("empty rows", "[[],[]]", "float64", "[1,2,0]", "[[],[]]"),
    READS("flat data", "{'data':[1,2],'shape':[2,1],'dtype':'INT_8'}", "int8", "[1,2,1]", "[[1],[2]]"),
    READS("extents below an empty list", "{'shape':[1,0,3],'data':[[]]}", "float64", "[1,1,0,3]", "[[]]"),
    READS("protocol name", AS("BYTES", "'a'"), "string", "[1]", "'a'"),
    READS("integer spellings", AS("int64", "['123',2.0,1e2,9007199254740993.0]"), "int64", "[1,4]",
          "[123,2,100,9007199254740993]"),
    READS("float32 rounds once", AS("FP32", "[1.00000005960464477539062500001]"), "float32", "[1,1]", "[1.0000001]"),
    READS("underflow", AS("float32", "[1e-60,-1e-400]"), "float32", "[1,2]", "[0.0,-0.0]"),
    READS("largest float16", AS("float16", "65519"), "float16", "[1]", "65504.0"),
    READS("declared rounding", AS("double", "9007199254740993"), "float64", "[1]", "9007199254740992.0"),
    GIVES("inferred together", STACK, X("1,0.5"), "float64", "[2]", "[1.0,0.5]"),
    GIVES("beside a typed tensor", STACK, X("16777217," AS("float32", "1")), "float32", "[2]", "[16777216.0,1.0]"),
    GIVES("empty beside a typed tensor", STACK, X("[]," AS("int8", "[]")), "int8", "[2,0]", "[[],[]]"),
    GIVES("empty lengths are integers", PAD, X("[],[]"), "float64", "[0]", "[]"),
    GIVES("ragged", PAD, X("[[1,2],[],[3]]"), "int64", "[6]", "[1,2,-1,-1,3,-1]"),
    GIVES("ragged rows", PAD, X("[[],[[1,2]]]"), "int64", "[4,2]", "[[-1,-1],[-1,-1],[1,2],[-1,-1]]"),
    GIVES("even sequences", PAD, X("[[1],[2]]"), "int64", "[4]", "[1,-1,2,-1]"),
    GIVES("lengths", PAD, X("{'data':[1,2,3],'lengths':[1,2]}"), "int64", "[4]", "[1,-1,2,3]"),
    GIVES("offsets", PAD, X("{'data':[1,2,3],'offsets':[0,1,3]}"), "int64", "[4]", "[1,-1,2,3]"),
    GIVES("ragged reply", EXPAND, X("[7,8],[[0,0],[]]"), "int64", "[2,-1]", "[[7,7],[]]"),
    GIVES("flat ragged reply", EXPAND "?layout=flat", X("[7,8],[[0,0],[]]"), "int64", "[2]", "[7,7],'lengths':[2,0]"),

    REFUSES("strings and numbers", "[1,'a']", "dtype_mismatch", "0", "declare the dtype"),
    REFUSES("booleans and numbers", "[true,1]", "dtype_mismatch", "0", "declare the dtype"),
    REFUSES("inference would round", "[9007199254740993,0.5]", "invalid_value", "0/0", "declare the dtype"),
    REFUSES("no integer dtype holds both", "[-1,9223372036854775808]", "invalid_value", "0/1", "9223372036854775808"),
    REFUSES("fraction", AS("int32", "[[1,2],[3,4.5]]"), "invalid_value", "0/data/1/1", "4.5"),
    REFUSES("null integer", AS("int32", "[null]"), "invalid_value", "0/data/0", "null"),
    REFUSES("past int8", AS("int8", "[-128,127,128]"), "invalid_value", "0/data/2", "out of range"),
    REFUSES("negative unsigned", AS("uint64", "[-1]"), "invalid_value", "0/data/0", "out of range"),
    REFUSES("past uint64", AS("uint64", "18446744073709551616"), "invalid_value", "0/data", "out of range"),
    REFUSES("past float16", AS("float16", "[65520]"), "invalid_value", "0/data/0", "out of range"),
    REFUSES("past float32", AS("float32", "[1e39]"), "invalid_value", "0/data/0", "out of range"),
    REFUSES("past float64", "[1e400]", "invalid_value", "0/0", "out of range"),
    REFUSES("place in ragged data", AS("uint8", "[[1],[],[2,256]]"), "invalid_value", "0/data/2/1", "256"),
    REFUSES("fraction beside integers", AS("int8", "1") ",0.5", "invalid_value", "1", "0.5"),
    REFUSES("string beside integers", AS("int8", "1") ",'1'", "dtype_mismatch", "1", "string"),
    REFUSES("two dtypes", AS("int8", "1") "," AS("int16", "1"), "dtype_mismatch", "1", "int16"),
    REFUSES("third level varies", "[[[1],[2,3]]]", "shape_mismatch", "0/0/1", "second level"),
    REFUSES("list among values", "[1,[2]]", "shape_mismatch", "0/1", "is a list"),
    REFUSES("value among lists", "[[1],2]", "shape_mismatch", "0/1", "single value"),
    REFUSES("rank 9", "[[[[[[[[[1]]]]]]]]]", "shape_mismatch", "0", "8"),
    REFUSES("count differs", "{'shape':[3],'data':[1,2]}", "shape_mismatch", "0/shape", "has 2"),
    REFUSES("nesting differs", "{'shape':[1,2],'data':[[1],[2]]}", "shape_mismatch", "0/shape", "[2,1]"),
    REFUSES("count wraps", "{'shape':[4294967296,4294967296],'data':[]}", "shape_mismatch", "0/shape", "has 0"),
    REFUSES("lengths differ", "{'data':[1],'lengths':[2]}", "shape_mismatch", "0/lengths", "sum to 2"),
    REFUSES("negative length", "{'data':[1],'lengths':[2,-1]}", "invalid_value", "0/lengths", "negative"),
    REFUSES("offsets fall", "{'data':[1],'offsets':[0,2,1]}", "invalid_value", "0/offsets", "less than"),
    REFUSES("unknown key", "{'dtyep':'int8'}", "invalid_argument", "0/dtyep", "'dtype'"),
    REFUSES("repeated key", "{'data':1,'data':2}", "invalid_argument", "0/data", "twice"),
    REFUSES("unknown dtype", AS("flaot32", "1"), "invalid_argument", "0/dtype", "'float32'"),
    REFUSES("no data", "{'shape':[]}", "invalid_argument", "0", "data"),
    FAILS("many empty lists", STACK "?axis=1", X("{'shape':[1000000000000000,0],'data':[]}"), 413, "too_large", "",
          "--max-request-memory"),
    GIVES("many empty rows", EXPAND "?layout=flat&lengths=1000000000000000", X("[[]]"), "float64",
          "[1000000000000000,0]", "[],'lengths':[1000000000000000]"),
    GIVES("much empty padding", "/v1/ops/LengthsPad?layout=flat&target_length=1000000000000000", X("[[[]]]"), "float64",
          "[1000000000000000,0]", "[]"),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}
