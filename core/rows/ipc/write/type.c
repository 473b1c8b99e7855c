#include "core/rows/ipc/write/type.h"

#include <stdlib.h>
#include <string.h>

/* One that ends in a colon has parameters after it. */
static const struct {
    const char *format;
    td_ipc_written_type type;
} types[] = {
    {"f", {TD_IPC_FLOAT, 4, 1, {1}}},
    {"g", {TD_IPC_FLOAT, 8, 1, {2}}},
    {"e", {TD_IPC_FLOAT, 2, 1, {0}}},
    {"l", {TD_IPC_INT, 8, 2, {64, 1}}},
    {"L", {TD_IPC_INT, 8, 2, {64, 0}}},
    {"i", {TD_IPC_INT, 4, 2, {32, 1}}},
    {"I", {TD_IPC_INT, 4, 2, {32, 0}}},
    {"s", {TD_IPC_INT, 2, 2, {16, 1}}},
    {"S", {TD_IPC_INT, 2, 2, {16, 0}}},
    {"c", {TD_IPC_INT, 1, 2, {8, 1}}},
    {"C", {TD_IPC_INT, 1, 2, {8, 0}}},
    {"_pli128", {TD_IPC_INT, 16, 2, {128, 1}}}, /* polars' own */
    {"_plu128", {TD_IPC_INT, 16, 2, {128, 0}}},
    {"n", {TD_IPC_NULL}},
    {"b", {TD_IPC_BOOL}},
    {"u", {TD_IPC_STRING, 4}},
    {"U", {TD_IPC_LARGE_STRING, 8}},
    {"z", {TD_IPC_BINARY, 4}},
    {"Z", {TD_IPC_LARGE_BINARY, 8}},
    {"vu", {TD_IPC_STRING_VIEW, 16}},
    {"vz", {TD_IPC_BINARY_VIEW, 16}},
    {"w:", {TD_IPC_FIXED_BINARY, 0, 1}},
    {"d:", {TD_IPC_DECIMAL, 0, 3, {0, 0, 128}}},
    {"+s", {TD_IPC_STRUCT}},
    {"+w:", {TD_IPC_FIXED_LIST, 0, 1}},
    {"+l", {TD_IPC_LIST, 4}},
    {"+L", {TD_IPC_LARGE_LIST, 8}},
    {"+vl", {TD_IPC_LIST_VIEW, 4}},
    {"+vL", {TD_IPC_LARGE_LIST_VIEW, 8}},
    {"+m", {TD_IPC_MAP, 4, 1}},
    {"+r", {TD_IPC_RUN_ENDS}},
    {"tdD", {TD_IPC_DATE, 4, 1, {0}}},
    {"tdm", {TD_IPC_DATE, 8, 1, {1}}},
    {"tts", {TD_IPC_TIME, 4, 2, {0, 32}}},
    {"ttm", {TD_IPC_TIME, 4, 2, {1, 32}}},
    {"ttu", {TD_IPC_TIME, 8, 2, {2, 64}}},
    {"ttn", {TD_IPC_TIME, 8, 2, {3, 64}}},
    {"tss:", {TD_IPC_TIMESTAMP, 8, 1, {0}}},
    {"tsm:", {TD_IPC_TIMESTAMP, 8, 1, {1}}},
    {"tsu:", {TD_IPC_TIMESTAMP, 8, 1, {2}}},
    {"tsn:", {TD_IPC_TIMESTAMP, 8, 1, {3}}},
    {"tDs", {TD_IPC_DURATION, 8, 1, {0}}},
    {"tDm", {TD_IPC_DURATION, 8, 1, {1}}},
    {"tDu", {TD_IPC_DURATION, 8, 1, {2}}},
    {"tDn", {TD_IPC_DURATION, 8, 1, {3}}},
    {"tiM", {TD_IPC_INTERVAL, 4, 1, {0}}},
    {"tiD", {TD_IPC_INTERVAL, 8, 1, {1}}},
    {"tin", {TD_IPC_INTERVAL, 16, 1, {2}}},
};

static td_ipc_written_type with_parameters(td_ipc_written_type type, const char *text) {
    if (type.tag == TD_IPC_TIMESTAMP) {
        type.zone = *text ? text : NULL;
        return type;
    }
    for (int i = 0; i < type.parameter_count && *text; i++) {
        char *end;
        type.parameters[i] = (int32_t)strtol(text, &end, 10);
        text = end + (*end == ',');
    }
    if (type.tag == TD_IPC_FIXED_BINARY) type.width = type.parameters[0];
    if (type.tag == TD_IPC_DECIMAL) type.width = type.parameters[2] / 8;
    return type;
}

td_ipc_written_type td_ipc_type_to_write(const struct ArrowSchema *schema) {
    const char *format = schema->format;
    size_t size = strcspn(format, ":");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (*format != *types[i].format || strncmp(format, types[i].format, size + 1) != 0) continue;
        td_ipc_written_type type = types[i].type;
        if (type.tag == TD_IPC_MAP) type.parameters[0] = (schema->flags & ARROW_FLAG_MAP_KEYS_SORTED) != 0;
        return format[size] ? with_parameters(type, format + size + 1) : type;
    }
    return (td_ipc_written_type){0};
}
