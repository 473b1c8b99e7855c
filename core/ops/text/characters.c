#include "core/ops/text/characters.h"

#include "core/base/byte_mask.h"
#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <unistr.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { DECODE_NS = 3 };

/* Of 16 bits, no two of them neighbours. Without the instruction, __builtin_popcount is a call. */
static inline size_t count_lone_bits(uint64_t bits) {
    bits = (bits | bits >> 1) & 0x5555;
    bits = (bits + (bits >> 2)) & 0x3333;
    return bits * 0x1111 >> 12 & 0xF;
}

/* Counts the second bytes of UTF-8 that has only characters of one or two, as most alphabets do, with no branch on
 * where they are. False for any other text, and for a short one. */
static bool count_second_bytes(td_string text, size_t *count) {
    enum { BLOCK = sizeof(td_bytes16) };
    if (text.size < BLOCK) return false;
    uint64_t due = 0; /* a bit for each byte that must be a second one */
    *count = 0;
    for (size_t at = 0; at < text.size; at += BLOCK) {
        size_t overlap = text.size - at < BLOCK ? BLOCK - (text.size - at) : 0;
        td_bytes16 bytes = td_load_bytes16(text.bytes + at - overlap);
        uint64_t firsts = td_byte_mask((td_bytes16)((bytes >= 0xC2) & (bytes <= 0xDF))) >> overlap;
        uint64_t seconds = td_byte_mask((td_bytes16)((bytes & 0xC0) == 0x80)) >> overlap;
        uint64_t high = td_byte_mask((td_bytes16)(bytes >= 0x80)) >> overlap;
        due |= firsts << 1;
        if ((high ^ (firsts | seconds)) | ((due ^ seconds) & 0xFFFF)) return false;
        due >>= BLOCK;
        *count += count_lone_bits(seconds);
    }
    return due == 0;
}

#ifdef __x86_64__
enum { WIDE_BLOCK = sizeof(__m256i), WIDE_BLOCKS = 4, WORD = sizeof(uint32_t) };

/* The same for a text of a word to WIDE_BLOCKS blocks, with no branch on its size. AVX2 masks loads by whole words, so
 * the last bytes come from a word that ends with the text. Zeros follow them, where no second byte can then be due. */
TD_TARGET(AVX2) static bool count_second_bytes_avx2(td_string text, size_t *count) {
    typedef uint8_t bytes32 __attribute__((vector_size(WIDE_BLOCK)));
    typedef int32_t words8 __attribute__((vector_size(WIDE_BLOCK)));
    uint32_t last_word;
    memcpy(&last_word, text.bytes + text.size - WORD, WORD);
    int32_t last_bytes = (int32_t)((uint64_t)last_word >> 8 * (WORD - text.size % WORD));
    int32_t whole_words = (int32_t)(text.size / WORD);
    words8 positions = {0, 1, 2, 3, 4, 5, 6, 7};
    words8 blocks[WIDE_BLOCKS], any = {0};
    for (size_t i = 0; i < WIDE_BLOCKS; i++, positions += WIDE_BLOCK / WORD) {
        const void *block = text.bytes + td_min_size(i * WIDE_BLOCK, text.size);
        blocks[i] = (words8)_mm256_maskload_epi32(block, (__m256i)(positions < whole_words));
        blocks[i] |= (positions == whole_words) & last_bytes;
        any |= blocks[i];
    }
    *count = 0;
    if (!_mm256_movemask_epi8((__m256i)any)) return true;
    uint64_t due = 0, wrong = 0;
    bytes32 others = {0}; /* the top bit of any byte that is not ASCII, a first or a second */
    size_t total = 0;
    for (size_t i = 0; i < WIDE_BLOCKS; i++) {
        bytes32 bytes = (bytes32)blocks[i];
        bytes32 is_first = (bytes32)(bytes - 0xC2 <= 0xDF - 0xC2), is_second = (bytes32)((bytes & 0xC0) == 0x80);
        uint64_t seconds = (uint32_t)_mm256_movemask_epi8((__m256i)is_second);
        others |= bytes & ~(is_first | is_second);
        due |= (uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)is_first) << 1;
        wrong |= (uint32_t)(due ^ seconds);
        due >>= WIDE_BLOCK;
        total += (size_t)__builtin_popcountll(seconds);
    }
    *count = total;
    return !(wrong | due | (uint32_t)_mm256_movemask_epi8((__m256i)others));
}
#endif

bool td_are_alphabetic_utf8(const td_string *strings, size_t count, td_string all) {
    size_t second_bytes;
    if (!count_second_bytes(all, &second_bytes)) return false;
    for (size_t i = 0; i < count; i++)
        if (strings[i].size > 0 && td_continues_character(*strings[i].bytes)) return false;
    return true;
}

td_status td_count_characters(td_call *call, size_t i, size_t *count) {
    td_string rest = ((const td_string *)call->in[0]->data)[i];
#ifdef __x86_64__
    size_t seconds;
    if (rest.size >= WORD && rest.size <= (size_t)WIDE_BLOCKS * WIDE_BLOCK && td_isa_selected() >= TD_ISA_AVX2 &&
        count_second_bytes_avx2(rest, &seconds)) {
        *count = rest.size - seconds;
        return seconds ? td_call_charge(call, rest.size, DECODE_NS) : TD_OK;
    }
#endif
    *count = rest.size;
    while (rest.size > 0) {
        td_string stretch = td_take_text(&rest, TD_TEXT_STRETCH);
        if (rest.size > 0) TD_TRY(td_call_poll(call));
        if (td_is_all_ascii(stretch)) continue;
        TD_TRY(td_call_charge(call, stretch.size, DECODE_NS));
        size_t second_bytes;
        if (count_second_bytes(stretch, &second_bytes)) {
            *count -= second_bytes;
            continue;
        }
        const char *end = stretch.bytes + stretch.size;
        for (const char *at = stretch.bytes; (at = td_skip_ascii(at, end)) < end;) {
            ucs4_t character;
            int size = u8_mbtoucr(&character, (const uint8_t *)at, (size_t)(end - at));
            if (size < 0) return td_fail_element(call, 0, i, "is not UTF-8");
            *count -= (size_t)size - 1;
            at += size;
        }
    }
    return TD_OK;
}
