#include "core/ops/categorical/catboost_hash.h"

#include <endian.h>
#include <string.h>

enum { BLOCK = 64 };

static const uint64_t prime[] = {0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F, 0xC949D7C7509E6557};

typedef struct {
    uint64_t low, high;
} lanes;

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static uint64_t half_word_at(const uint8_t *bytes) {
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return le32toh(half);
}

/* To the right, by 1 to 63 bits. */
static uint64_t turn(uint64_t word, size_t bits) {
    return word >> bits | word << (64 - bits);
}

static uint64_t fold(uint64_t word) {
    return word ^ word >> 47;
}

static uint64_t merge(uint64_t low, uint64_t high) {
    const uint64_t multiplier = 0x9DDFEA08EB382D69;
    return fold((high ^ fold((low ^ high) * multiplier)) * multiplier) * multiplier;
}

static uint64_t hash_1_to_3(const uint8_t *start, size_t size) {
    uint64_t front = start[0] + 256U * start[size / 2], back = size + 4 * (size_t)start[size - 1];
    return fold(front * prime[2] ^ back * prime[3]) * prime[2];
}

static uint64_t hash_4_to_8(const uint8_t *start, size_t size) {
    return merge(size + 8 * half_word_at(start), half_word_at(start + size - 4));
}

static uint64_t hash_9_to_16(const uint8_t *start, size_t size) {
    uint64_t last = word_at(start + size - 8);
    return merge(word_at(start), turn(last + size, size)) ^ last;
}

static uint64_t hash_17_to_32(const uint8_t *start, size_t size) {
    const uint8_t *end = start + size;
    uint64_t first = word_at(start) * prime[1], second = word_at(start + 8), last = word_at(end - 8) * prime[2];
    return merge(turn(first - second, 43) + turn(last, 30) + word_at(end - 16) * prime[0],
                 first + turn(second ^ prime[3], 20) - last + size);
}

/* Of the last three words of 32 bytes; the caller has put the first into `seed`. */
static lanes stir_end(const uint8_t *bytes, uint64_t seed) {
    uint64_t two = seed + word_at(bytes + 8), three = two + word_at(bytes + 16), last = word_at(bytes + 24);
    return (lanes){three + last, turn(seed + last, 52) + turn(seed, 37) + turn(two, 7) + turn(three, 31)};
}

static uint64_t hash_33_to_64(const uint8_t *start, size_t size) {
    const uint8_t *end = start + size;
    lanes front = stir_end(start, word_at(start) + (size + word_at(end - 16)) * prime[0]);
    lanes back = stir_end(end - 32, word_at(end - 32) + word_at(start + 16));
    uint64_t crossed = fold((front.low + back.high) * prime[2] + (back.low + front.high) * prime[0]);
    return fold(crossed * prime[0] + front.high) * prime[2];
}

/* Of 32 bytes. */
static lanes stir_half_block(const uint8_t *bytes, uint64_t low_seed, uint64_t high_seed) {
    uint64_t one = low_seed + word_at(bytes), three = one + word_at(bytes + 8) + word_at(bytes + 16);
    uint64_t last = word_at(bytes + 24);
    return (lanes){three + last, turn(high_seed + one + last, 21) + turn(three, 44) + one};
}

/* The last 64 bytes seed the state. Then comes each whole block that ends before the text does. */
static uint64_t hash_blocks(const uint8_t *start, size_t size) {
    const uint8_t *end = start + size;
    uint64_t seed = word_at(end - 16) ^ prime[1];
    lanes front = stir_half_block(end - BLOCK, size, seed);
    lanes back = stir_half_block(end - BLOCK / 2, size * prime[1], prime[0]);
    uint64_t resting = (word_at(end - 56) ^ prime[0]) + fold(front.high) * prime[1];
    uint64_t leading = turn(resting + word_at(start), 39) * prime[1], carried = turn(seed, 33) * prime[1];
    for (const uint8_t *block = start; end - block > BLOCK; block += BLOCK) {
        uint64_t mixed = (turn(leading + carried + front.low + word_at(block + 16), 37) * prime[1]) ^ back.high;
        carried = (turn(carried + front.high + word_at(block + 48), 42) * prime[1]) ^ front.low;
        leading = turn(resting ^ back.low, 33);
        resting = mixed;
        front = stir_half_block(block, front.high * prime[1], mixed + back.low);
        back = stir_half_block(block + BLOCK / 2, leading + back.high, carried);
    }
    return merge(merge(front.low, back.low) + fold(carried) * prime[1] + resting,
                 merge(front.high, back.high) + leading);
}

static uint64_t city_hash(const uint8_t *start, size_t size) {
    if (size == 0) return prime[2];
    if (size <= 3) return hash_1_to_3(start, size);
    if (size <= 8) return hash_4_to_8(start, size);
    if (size <= 16) return hash_9_to_16(start, size);
    if (size <= 32) return hash_17_to_32(start, size);
    return size <= BLOCK ? hash_33_to_64(start, size) : hash_blocks(start, size);
}

uint32_t td_catboost_hash(td_string text) {
    return (uint32_t)city_hash((const uint8_t *)text.bytes, text.size);
}
