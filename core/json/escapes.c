/* The escapes of a block of text are found at once, as the bits of a word, so that none waits for the one before. */
#include "core/json/escapes.h"

#include "core/base/byte_mask.h"
#include "core/kernels/isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { BLOCK = 64 };

const char td_escape_meanings[256] = {
    ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};

/* A bit for each byte that is not ASCII standing for itself. */
TD_INLINE uint64_t find_special_bytes(const char *block) {
    uint64_t found = 0;
    for (int i = 0; i < BLOCK; i += 16) {
        td_bytes16 bytes = td_load_bytes16(block + i);
        found |= td_byte_mask((td_bytes16)((bytes - ' ' >= 0x80 - ' ') | (bytes == '"') | (bytes == '\\'))) << i;
    }
    return found;
}

/* Copies the text between escapes 16 bytes at a time, and so stays that far from `end`. */
static const char *unescape_by_copies(const char *at, const char *end, char **out) {
    char *to = *out;
    for (const char *block = at; end - block >= BLOCK + TD_UNESCAPE_SPARE; block += BLOCK) {
        for (uint64_t found = find_special_bytes(block); found; found &= found - 1) {
            const char *special = block + __builtin_ctzll(found);
            if (special < at) continue; /* the second character of an escape */
            size_t plain = (size_t)(special - at);
            memcpy(to, at, 16);
            for (size_t i = 16; __builtin_expect(i < plain, 0); i += 16) memcpy(to + i, at + i, 16);
            to += plain;
            char meaning = td_escape_meanings[(unsigned char)special[1]];
            if (*special != '\\' || !meaning) {
                *out = to;
                return special;
            }
            *to++ = meaning;
            at = special + 2;
        }
    }
    *out = to;
    return at;
}

#ifdef __x86_64__
/* In a stretch of backslashes, the first starts an escape, and so does every other one after it. Adding a stretch's
 * lowest bit clears that stretch, which picks out those that start at even places. */
static inline uint64_t escape_starts(uint64_t backslashes) {
    const uint64_t even = 0x5555555555555555ULL;
    uint64_t firsts = backslashes & ~(backslashes << 1);
    uint64_t even_stretches = backslashes & ~(backslashes + (firsts & even));
    return (even_stretches & even) | (backslashes & ~even_stretches & ~even);
}

/* For each set of bytes among eight, the places of its members, the first one lowest. */
static uint64_t member_places[256];

__attribute__((constructor)) static void list_member_places(void) {
    for (unsigned set = 1; set < 256; set++)
        member_places[set] = member_places[set & (set - 1)] << 8 | (unsigned)__builtin_ctz(set);
}

/* Writes those of 16 bytes that have their bit in `kept`, and up to 8 more. Returns the end of those that count. */
TD_TARGET(AVX2) TD_INLINE char *write_kept(char *to, __m128i bytes, uint64_t kept) {
    for (int half = 0; half < 2; half++, kept >>= 8, bytes = _mm_srli_si128(bytes, 8)) {
        _mm_storeu_si64(to, _mm_shuffle_epi8(bytes, _mm_loadu_si64(&member_places[kept & 0xFF])));
        to += __builtin_popcountll(kept & 0xFF);
    }
    return to;
}

TD_TARGET(AVX2) TD_INLINE uint64_t bits_of(__m256i compared) {
    return (uint32_t)_mm256_movemask_epi8(compared);
}

/* The exclusive or of a letter's halves is its entry in a table. The rare \f would share an entry, and is left out. */
#define ENTRY(letter) (((letter) ^ (letter) >> 4) & 0x0F)
static const char entry_letters[16] = {[ENTRY('"')] = '"', [ENTRY('\\')] = '\\', [ENTRY('/')] = '/', [ENTRY('b')] = 'b',
                                       [ENTRY('n')] = 'n', [ENTRY('r')] = 'r',   [ENTRY('t')] = 't'};
static const char entry_meanings[16] = {[ENTRY('"')] = '"',  [ENTRY('\\')] = '\\', [ENTRY('/')] = '/',
                                        [ENTRY('b')] = '\b', [ENTRY('n')] = '\n',  [ENTRY('r')] = '\r',
                                        [ENTRY('t')] = '\t'};

TD_TARGET(AVX2) TD_INLINE __m256i look_up(const char table[16], __m256i letters) {
    __m256i entries = (letters ^ _mm256_srli_epi16(letters, 4)) & _mm256_set1_epi8(0x0F);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table)), entries);
}

/* Replaces each backslash by the meaning of the byte after it, and closes the gaps that the escapes' letters leave. */
TD_TARGET(AVX2) static const char *unescape_by_shuffles(const char *at, const char *end, char **out) {
    enum { WIDTH = sizeof(__m256i) };
    char *to = *out;
    uint64_t carried = 0; /* 1 if the first byte is the letter of an escape that has been written */
    for (; end - at > WIDTH; at += WIDTH) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)at), next = _mm256_loadu_si256((const __m256i *)(at + 1));
        __m256i backslashes = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'));
        uint64_t starts = escape_starts(bits_of(backslashes) & ~carried), letters = starts << 1 | carried;

        __m256i unprintable = _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes); /* signed, so what is not ASCII too */
        uint64_t special = bits_of(unprintable | _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')));
        uint64_t known = bits_of(_mm256_cmpeq_epi8(look_up(entry_letters, next), next));
        uint64_t stops = (special & ~letters) | (starts & ~known);

        __m256i content = _mm256_blendv_epi8(bytes, look_up(entry_meanings, next), backslashes);
        uint64_t before_stop = ~stops & (stops - 1), kept = before_stop & ~letters;
        to = write_kept(to, _mm256_castsi256_si128(content), kept);
        to = write_kept(to, _mm256_extracti128_si256(content, 1), kept >> 16);
        if (stops) {
            *out = to;
            return at + __builtin_ctzll(stops);
        }
        carried = letters >> WIDTH;
    }
    *out = to;
    return at + carried;
}
#endif

const char *td_unescape_ascii(const char *at, const char *end, char **out) {
#ifdef __x86_64__
    if (td_isa_selected() >= TD_ISA_AVX2) return unescape_by_shuffles(at, end, out);
#endif
    return unescape_by_copies(at, end, out);
}
