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
enum { WIDE_BLOCK = sizeof(__m256i), WIDE_BLOCKS = 4 };

/* The same for a text of one to WIDE_BLOCKS blocks, with no branch on its size: blocks past the end overlap the last.
 */
TD_TARGET(AVX2) static bool count_second_bytes_avx2(td_string text, size_t *count) {
    __m256i blocks[WIDE_BLOCKS], any = _mm256_setzero_si256();
    for (size_t i = 0; i < WIDE_BLOCKS; i++) {
        blocks[i] =
            _mm256_loadu_si256((const void *)(text.bytes + td_min_size(i * WIDE_BLOCK, text.size - WIDE_BLOCK)));
        any = _mm256_or_si256(any, blocks[i]);
    }
    *count = 0;
    if (!_mm256_movemask_epi8(any)) return true;
    uint64_t due = 0, wrong = 0;
    for (size_t i = 0; i < WIDE_BLOCKS; i++) {
        size_t overlap = td_min_size(i * WIDE_BLOCK, text.size) - td_min_size(i * WIDE_BLOCK, text.size - WIDE_BLOCK);
        typedef uint8_t bytes32 __attribute__((vector_size(WIDE_BLOCK)));
        bytes32 bytes = (bytes32)blocks[i];
        uint64_t firsts = (uint32_t)_mm256_movemask_epi8((__m256i)(bytes - 0xC2 <= 0xDF - 0xC2));
        uint64_t seconds = (uint32_t)_mm256_movemask_epi8((__m256i)((bytes & 0xC0) == 0x80));
        wrong |= (uint32_t)_mm256_movemask_epi8(blocks[i]) ^ (firsts | seconds);
        due |= firsts >> overlap << 1;
        wrong |= (uint32_t)(due ^ seconds >> overlap);
        due >>= WIDE_BLOCK;
        *count += (size_t)__builtin_popcountll(seconds >> overlap);
    }
    return !(wrong | due);
}
#endif

td_status td_count_characters(td_call *call, size_t i, size_t *count) {
    td_string rest = ((const td_string *)call->in[0]->data)[i];
#ifdef __x86_64__
    size_t seconds;
    if (rest.size >= WIDE_BLOCK && rest.size <= (size_t)WIDE_BLOCKS * WIDE_BLOCK && td_isa_selected() >= TD_ISA_AVX2 &&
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
