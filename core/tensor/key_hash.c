#include "core/tensor/key_hash.h"

#include "core/memory/work.h"

#include <sys/random.h>

td_word_pair td_hash_seed;

__attribute__((constructor)) static void choose_seed(void) {
    if (getrandom(&td_hash_seed, sizeof td_hash_seed, 0) < 0)
        td_hash_seed = (td_word_pair){td_now_ns(), td_now_ns() * 0xD1B54A32D192ED03ULL};
}
