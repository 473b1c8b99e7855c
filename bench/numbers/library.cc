// The same work by one call for each number: fast_float and Dragonbox for floats, and the C++ library for integers.
#include "core/numbers/single.h"

#include <charconv>
#include <cstring>

namespace {

template <typename Number, typename Write> size_t write_all(char *text, const void *values, size_t count, Write write) {
    char *at = text;
    for (size_t i = 0; i < count; i++) {
        at = write(at, static_cast<const Number *>(values)[i]);
        *at++ = ',';
    }
    return at - text;
}

template <typename Number, typename Read>
void read_all(void *values, const char *at, const char *end, size_t count, Read read) {
    for (size_t i = 0; i < count; i++) at = read(at, end, static_cast<Number *>(values) + i) + 1;
}

} // namespace

#pragma GCC visibility push(default)

extern "C" size_t bench_write_singly(char *text, const char *dtype, const void *values, size_t count) {
    if (std::strcmp(dtype, "float32") == 0) return write_all<float>(text, values, count, td_format_float32);
    if (std::strcmp(dtype, "float64") == 0) return write_all<double>(text, values, count, td_format_float64);
    auto write = [](char *at, int64_t value) { return std::to_chars(at, at + TD_NUMBER_ROOM, value).ptr; };
    return write_all<int64_t>(text, values, count, write);
}

extern "C" void bench_read_singly(void *values, const char *dtype, const char *text, size_t size, size_t count) {
    auto read = [](const char *at, const char *end, int64_t *value) { return std::from_chars(at, end, *value).ptr; };
    if (std::strcmp(dtype, "float32") == 0)
        read_all<float>(values, text, text + size, count, td_parse_float32);
    else if (std::strcmp(dtype, "float64") == 0)
        read_all<double>(values, text, text + size, count, td_parse_float64);
    else
        read_all<int64_t>(values, text, text + size, count, read);
}

#pragma GCC visibility pop
