/* One pass loads each field into a word, and another checks and converts the words. A word holds its field in its
 * highest bytes, the last digit highest, with zeros below. That of a field longer than 8 bytes means nothing. */
#include "core/numbers/fields.h"

#include "core/kernels/isa.h"
#include "core/numbers/digits.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* Where the field has fewer than `size` bytes, this gives zeros to read instead, with 8 more on either side. */
TD_INLINE const char *bytes_if_at_least(td_string field, size_t size) {
    static const char zeros[24];
    const char *instead = zeros + 8;
    /* Hides both values from the compiler, which would use what it knows of them to turn the choice into a branch. */
    __asm__ volatile("" : "+r"(instead), "+r"(field.size));
    return field.size >= size ? field.bytes : instead;
}

/* How many bits of a field's word lie below the field; 0 for an empty one, since a shift must be less than 64. */
TD_INLINE unsigned bits_below(size_t size) {
    return (0 - 8 * size) % 64;
}

/* The first and last 4 bytes cover a field of 4 to 8, and the first byte and last 2 a shorter one. Where they overlap,
 * they agree. */
TD_INLINE uint64_t load_field(td_string field) {
    const char *four = bytes_if_at_least(field, 4);
    uint32_t first_four, last_four;
    uint16_t last_two;
    memcpy(&first_four, four, 4);
    memcpy(&last_four, four + field.size - 4, 4);
    memcpy(&last_two, bytes_if_at_least(field, 2) + field.size - 2, 2);
    uint64_t head = le32toh(first_four) | (uint8_t)*bytes_if_at_least(field, 1);
    uint64_t tail = le32toh(last_four) | (uint32_t)le16toh(last_two) << 16;
    return head << bits_below(field.size) | tail << 32;
}

/* Hashed ids mostly have eight digits or none, and so take one load. False if any field has another size. */
TD_INLINE bool load_whole_words(const td_string *fields, size_t count, uint64_t *words) {
    for (size_t i = 0; i < count; i++) {
        if (fields[i].size & ~(size_t)8) return false;
        words[i] = td_load_word(bytes_if_at_least(fields[i], 8));
    }
    return true;
}

TD_INLINE void load_words(const td_string *fields, size_t count, unsigned base, uint64_t *words) {
    if (base == 16 && load_whole_words(fields, count, words)) return;
    for (size_t i = 0; i < count; i++) words[i] = load_field(fields[i]);
}

/* Sets the top bit of each byte that is from `low` to `high`; other bits mean nothing. An ASCII byte plus 0x80 - n
 * reaches the top bit just if the byte is at least n, and never carries into the next. */
static inline uint64_t bytes_between(uint64_t word, unsigned low, unsigned high) {
    uint64_t from_low = word + td_in_every_byte(0x80 - low);
    uint64_t past_high = word + td_in_every_byte(0x80 - (high + 1));
    return from_low & ~past_high;
}

/* These two take the word of a field of 1 to 8 bytes, and say whether they could read it. */

TD_INLINE bool convert_decimal(uint64_t word, size_t size, int64_t *value) {
    unsigned below = bits_below(size);
    uint64_t minus_signs = (uint8_t)(word >> below) == '-';
    /* The exclusive or turns each digit into its value, and a minus sign into a leading zero. */
    uint64_t digits = word ^ (td_in_every_byte('0') ^ minus_signs * ('-' ^ '0')) << below;
    uint64_t above_nine = (digits | (digits + td_in_every_byte(0x80 - 10))) & td_in_every_byte(0x80);
    *value = (int64_t)((td_join_digits(digits, 10) ^ -minus_signs) + minus_signs);
    return (above_nine == 0) & (size > minus_signs);
}

TD_INLINE bool convert_hex(uint64_t word, size_t size, int64_t *value) {
    uint64_t letters = bytes_between(word | td_in_every_byte(0x20), 'a', 'f');
    uint64_t ascii_digits = (letters | bytes_between(word, '0', '9')) & ~word;
    /* The low four bits of '0'..'9' are their values, and those of 'a'..'f' are 9 less than theirs. */
    uint64_t one_if_letter = (letters >> 7) & td_in_every_byte(1);
    *value = (int64_t)td_join_digits((word & td_in_every_byte(0x0F)) + 9 * one_if_letter, 16);
    return (~ascii_digits & td_in_every_byte(0x80)) >> bits_below(size) == 0;
}

/* Converts words[first..count), and returns the mask of those that it leaves. */
TD_INLINE uint64_t convert_singly(const td_string *fields, const uint64_t *words, size_t first, size_t count,
                                  td_field_rules rules, unsigned base, int64_t *values) {
    uint64_t left = 0;
    for (size_t i = first; i < count; i++) {
        size_t size = fields[i].size;
        int64_t value;
        bool read = base == 16 ? convert_hex(words[i], size, &value) : convert_decimal(words[i], size, &value);
        read &= (size - 1 < 8) & (base == 10 || value <= rules.most);
        bool empty = size == 0;
        values[i] = value ^ ((value ^ rules.if_empty) & -(int64_t)empty); /* if_empty if it is, with no branch */
        if (__builtin_expect(!(read | (empty & rules.allows_empty)), 0)) left |= 1ULL << i;
    }
    return left;
}

TD_INLINE uint64_t read_singly(const td_string *fields, size_t count, td_field_rules rules, unsigned base,
                               int64_t *values) {
    uint64_t words[TD_FIELD_BATCH];
    load_words(fields, count, base, words);
    return convert_singly(fields, words, 0, count, rules, base, values);
}

#ifdef __x86_64__
/* The same conversions, of a word in each 64-bit lane. A condition is a lane of all ones or all zeros. */

TD_TARGET(AVX2) TD_INLINE __m256i four_sizes(const td_string *fields) {
    __m256i first_two = _mm256_loadu_si256((const __m256i *)fields);
    __m256i last_two = _mm256_loadu_si256((const __m256i *)(fields + 2));
    return _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(first_two, last_two), _MM_SHUFFLE(3, 1, 2, 0));
}

TD_TARGET(AVX2) TD_INLINE __m256i bytes_up_to(__m256i bytes, char most) {
    return _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8(most)), bytes);
}

TD_TARGET(AVX2) TD_INLINE __m256i lanes_equal(__m256i lanes, int64_t value) {
    return _mm256_cmpeq_epi64(lanes, _mm256_set1_epi64x(value));
}

TD_TARGET(AVX2) TD_INLINE __m256i join_four(__m256i digits, int base) {
    __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16((int16_t)(1 << 8 | base)));
    __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | base * base));
    __m256i leading = _mm256_mul_epu32(fours, _mm256_set1_epi32(base * base * base * base));
    return _mm256_add_epi64(leading, _mm256_srli_epi64(fours, 32));
}

TD_TARGET(AVX2) TD_INLINE __m256i convert_four_decimal(__m256i words, __m256i sizes, __m256i below, __m256i *values) {
    __m256i minus = lanes_equal(_mm256_srlv_epi64(words, below) & 0xFF, '-');
    __m256i digits = words ^ _mm256_sllv_epi64(_mm256_set1_epi8('0') ^ (minus & ('-' ^ '0')), below);
    *values = (join_four(digits, 10) ^ minus) - minus;
    return lanes_equal(bytes_up_to(digits, 9), -1) & ~(minus & lanes_equal(sizes, 1));
}

TD_TARGET(AVX2) TD_INLINE __m256i convert_four_hex(__m256i words, __m256i below, __m256i *values) {
    __m256i decimals = words ^ _mm256_sllv_epi64(_mm256_set1_epi8('0'), below);
    __m256i letters = bytes_up_to(_mm256_sub_epi8(words | _mm256_set1_epi8(0x20), _mm256_set1_epi8('a')), 'f' - 'a');
    *values = join_four(_mm256_add_epi8(words & _mm256_set1_epi8(0x0F), letters & _mm256_set1_epi8(9)), 16);
    return lanes_equal(letters | bytes_up_to(decimals, 9), -1);
}

TD_TARGET(AVX2)
TD_INLINE uint64_t read_by_fours(const td_string *fields, size_t count, td_field_rules rules, unsigned base,
                                 int64_t *values) {
    uint64_t words[TD_FIELD_BATCH], left = 0;
    load_words(fields, count, base, words);
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        __m256i four = _mm256_loadu_si256((const __m256i *)(words + i)), sizes = four_sizes(fields + i), value;
        __m256i below = 64 - _mm256_slli_epi64(sizes, 3), empty = lanes_equal(sizes, 0);
        __m256i read =
            base == 16 ? convert_four_hex(four, below, &value) : convert_four_decimal(four, sizes, below, &value);
        /* An empty field has 64 bits below it, and so is read as 0. */
        __m256i refused = ~read | (sizes > 8) | (value > rules.most) | (empty & (rules.allows_empty ? 0 : -1));
        _mm256_storeu_si256((__m256i *)(values + i), value | (empty & rules.if_empty));
        left |= (uint64_t)_mm256_movemask_pd((__m256d)refused) << i;
    }
    return left | convert_singly(fields, words, i, count, rules, base, values);
}

TD_TARGET(AVX2)
static uint64_t read_avx2(const td_string *fields, size_t count, td_field_rules rules, int64_t *values) {
    if (rules.base == 16) return read_by_fours(fields, count, rules, 16, values);
    return read_by_fours(fields, count, rules, 10, values);
}
#endif

uint64_t td_read_short_fields(const td_string *fields, size_t count, td_field_rules rules, int64_t *values) {
#ifdef __x86_64__
    if (td_isa_selected() >= TD_ISA_AVX2) return read_avx2(fields, count, rules, values);
#endif
    if (rules.base == 16) return read_singly(fields, count, rules, 16, values);
    return read_singly(fields, count, rules, 10, values);
}
