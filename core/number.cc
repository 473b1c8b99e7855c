#include "core/number.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace {

template <typename Float> const char *parse(const char *at, const char *end, Float *value) {
    auto result = fast_float::from_chars(at, end, *value);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

template <typename Integer> char *format_integer(char *out, Integer value) {
    return std::to_chars(out, out + 20, value).ptr;
}

// Dragonbox finds the digits, but its own text is always like 1.5E0; this places the point as Python does.
template <typename Float> char *format_float(char *out, Float value) {
    *out = '-';
    out += std::signbit(value);
    if (value == 0) return static_cast<char *>(std::memcpy(out, "0.0", 4)) + 3;

    auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    char digits[40];
    std::memset(digits, '0', sizeof digits);
    int count = static_cast<int>(format_integer(digits, decimal.significand) - digits);
    int whole = count + decimal.exponent; // digits before the point
    // Copies have fixed sizes, which compile to a move or two.
    if (whole > 0 && whole <= 16) {
        std::memcpy(out, digits, 16);
        out[whole] = '.';
        std::memcpy(out + whole + 1, digits + whole, 16);
        return out + 1 + (count > whole ? count : whole + 1);
    }
    if (whole <= 0 && whole > -4) {
        std::memcpy(out, "0.00000", 8);
        std::memcpy(out + 2 - whole, digits, 24);
        return out + 2 - whole + count;
    }
    out[0] = digits[0];
    out[1] = '.';
    std::memcpy(out + 2, digits + 1, 16);
    out += count > 1 ? count + 1 : 1;
    *out++ = 'e';
    return format_integer(out, whole - 1);
}

} // namespace

const char *td_parse_float32(const char *at, const char *end, float *value) {
    return parse(at, end, value);
}

const char *td_parse_float64(const char *at, const char *end, double *value) {
    return parse(at, end, value);
}

char *td_format_int64(char *out, int64_t value) {
    return format_integer(out, value);
}

char *td_format_uint64(char *out, uint64_t value) {
    return format_integer(out, value);
}

char *td_format_float32(char *out, float value) {
    return format_float(out, value);
}

char *td_format_float64(char *out, double value) {
    return format_float(out, value);
}
