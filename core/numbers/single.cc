#include "core/numbers/single.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace {

template <typename Float> const char *parse(const char *at, const char *end, Float *value) {
    auto result = fast_float::from_chars(at, end, *value);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

constexpr uint64_t zeros = 0x3030303030303030, group = 100000000;

// The eight digits of a value below 10^8, as 0 to 9 in a byte each, the first lowest. In real data the count of digits
// is random, so std::to_chars, which branches on it, spends most of its time on wrong guesses.
uint64_t eight_digits(uint64_t value) {
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t high = fours * 10486 >> 20 & 0x0000007F0000007F, twos = high | (fours - high * 100) << 16;
    high = twos * 103 >> 10 & 0x000F000F000F000F;
    return high | (twos - high * 10) << 8;
}

void put(char *out, uint64_t word) {
    std::memcpy(out, &word, sizeof word);
}

char *format_integer(char *out, uint64_t value) {
    if (value >= group) {
        out = format_integer(out, value / group);
        put(out, eight_digits(value % group) | zeros);
        return out + 8;
    }
    uint64_t digits = eight_digits(value);
    int leading = __builtin_ctzll(digits | 1ULL << 56) / 8;
    put(out, (digits | zeros) >> leading * 8);
    return out + 8 - leading;
}

// Dragonbox finds the digits, but its own text is always like 1.5E0; this places the point as Python does.
// Copies have fixed sizes, which compile to a move or two.
enum class notation { shortest, numpy_scientific };

template <notation style = notation::shortest> char *place_point(char *out, uint64_t significand, int exponent) {
    char digits[48];
    std::memset(digits, '0', sizeof digits);
    int count = static_cast<int>(format_integer(digits, significand) - digits), whole = count + exponent;
    put(digits + count, zeros);
    if (style == notation::shortest && whole > 0 && whole <= 16) {
        std::memcpy(out, digits, 16);
        out[whole] = '.';
        std::memcpy(out + whole + 1, digits + whole, 16);
        return out + 1 + std::max(count, whole + 1);
    }
    if (style == notation::shortest && whole <= 0 && whole > -4) {
        std::memcpy(out, "0.00000", 8);
        std::memcpy(out + 2 - whole, digits, 24);
        return out + 2 - whole + count;
    }
    out[0] = digits[0];
    out[1] = '.';
    std::memcpy(out + 2, digits + 1, 16);
    out += count + (count > 1);
    *out++ = 'e';
    if (style == notation::shortest) return td_format_int64(out, whole - 1);
    *out++ = whole > 0 ? '+' : '-';
    *out = '0';
    auto power = static_cast<uint64_t>(std::abs(whole - 1));
    return format_integer(out + (power < 10), power);
}

struct decimal_digits {
    uint64_t significand;
    int exponent;
};

template <typename Float> decimal_digits shortest_digits(Float value) {
    auto decimal = jkj::dragonbox::to_decimal(value, jkj::dragonbox::policy::sign::ignore);
    return {decimal.significand, decimal.exponent};
}

template <typename Float> char *format_float(char *out, Float value) {
    *out = '-';
    out += std::signbit(value);
    if (value == 0) return static_cast<char *>(std::memcpy(out, "0.0", 4)) + 3;
    decimal_digits decimal = shortest_digits(value);
    return place_point(out, decimal.significand, decimal.exponent);
}

// Dragonbox has no float16. This tries the multiples on both sides of the value, of ever smaller powers of ten.
decimal_digits shortest_half_digits(float value) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
    auto times_ten_to = [](double x, int power) { return power < 0 ? x / powers[-power] : x * powers[power]; };
    double magnitude = std::fabs(value);
    double step = std::ldexp(1, std::max(std::ilogb(magnitude) - 10, -24)); // to the next float16
    bool is_power_of_two = magnitude == step * 1024 && step > 0x1p-24, is_even = std::fmod(magnitude, 2 * step) == 0;
    double least = magnitude - step / (is_power_of_two ? 4 : 2), most = magnitude + step / 2;
    for (int exponent = 4;; exponent--) {
        double scaled = times_ten_to(magnitude, -exponent), nearest = std::nearbyint(scaled);
        for (double digits : {nearest, nearest < scaled ? nearest + 1 : nearest - 1}) {
            double read = times_ten_to(digits, exponent);
            if (is_even ? least <= read && read <= most : least < read && read < most)
                return {static_cast<uint64_t>(digits), exponent};
        }
    }
}

template <typename Float, decimal_digits (*digits_of)(Float)>
char *format_as_numpy(char *out, Float value, double scientific_from) {
    if (std::isnan(value)) return static_cast<char *>(std::memcpy(out, "nan", 4)) + 3;
    *out = '-';
    out += std::signbit(value);
    if (value == 0 || std::isinf(value))
        return static_cast<char *>(std::memcpy(out, value == 0 ? "0.0" : "inf", 4)) + 3;
    decimal_digits decimal = digits_of(value);
    double magnitude = std::fabs(value);
    if (magnitude >= 1e-4 && magnitude < scientific_from)
        return place_point(out, decimal.significand, decimal.exponent);
    return place_point<notation::numpy_scientific>(out, decimal.significand, decimal.exponent);
}

} // namespace

const char *td_parse_float32(const char *at, const char *end, float *value) {
    return parse(at, end, value);
}

const char *td_parse_float64(const char *at, const char *end, double *value) {
    return parse(at, end, value);
}

char *td_format_int64(char *out, int64_t value) {
    *out = '-';
    return format_integer(out + (value < 0), value < 0 ? -static_cast<uint64_t>(value) : value);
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

char *td_format_numpy_float16(char *out, float value) {
    return format_as_numpy<float, shortest_half_digits>(out, value, 1e3);
}

char *td_format_numpy_float32(char *out, float value) {
    return format_as_numpy<float, shortest_digits>(out, value, 1e6);
}

char *td_format_numpy_float64(char *out, double value) {
    return format_as_numpy<double, shortest_digits>(out, value, 1e16);
}
