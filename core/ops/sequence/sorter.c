#define TD_WITH_AVX512
#include "core/ops/sequence/sorter.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"
#include "core/ops/sequence/items.h"

#include <math.h>

enum { RUN = 8 }; /* entries that are sorted without merging */
enum { NUMBER_PASS_NS = 5, STRING_PASS_NS = 12, BYTES_COMPARED_PER_NS = 8 };

static const uint64_t sign_bit = 1ULL << 63;

/* One for each doubling of the length, and a few for making the keys and the first runs. */
static uint64_t passes_over(uint64_t length) {
    return 2 + (uint64_t)(64 - __builtin_clzll(length | 1));
}

td_status td_sorter_start(td_sorter *sorter, td_call *call, const td_tensor *x, bool descending) {
    uint64_t longest = 0, item_passes = 0;
    TD_TRY(td_call_charge(call, (uint64_t)x->batch, TD_SEQUENCE_NS));
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            uint64_t length = (uint64_t)td_sequence_length(x, (int64_t)row);
            if (length > longest) longest = length;
            item_passes += length * passes_over(length);
        }
    }
    TD_TRY(td_call_charge(call, item_passes, x->dtype == TD_STRING ? STRING_PASS_NS : NUMBER_PASS_NS));
    /* A comparison reads no more than the string that it puts in place, so a pass reads the text at most once. */
    TD_TRY(td_call_charge(call, td_text_bytes(x) / BYTES_COMPARED_PER_NS, passes_over(longest)));

    td_sort_entry *room = td_arena_alloc(call->arena, longest, 2 * sizeof *room, call->err);
    if (!room) return td_failure(call->err);
    *sorter = (td_sorter){.call = call, .x = x, .descending = descending, .entries = room, .spare = room + longest};
    return TD_OK;
}

/* Half as wide, so that fewer keys differ only in bits that the sort looks at last. */
TD_INLINE uint32_t float_key(float value, uint32_t flip) {
    uint32_t bits;
    value += 0.0F;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT32_MAX : bits ^ ((uint32_t)((int32_t)bits >> 31) | 1U << 31) ^ flip;
}

static uint64_t string_key(td_string string) {
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++) key = key << 8 | (i < string.size ? (uint8_t)string.bytes[i] : 0);
    return key;
}

/* Makes entries of `count` numbers of x, from `first` on. `flip` is all ones to reverse the order. */
typedef void make_entries(td_sort_entry *restrict entries, const td_tensor *x, size_t first, size_t count,
                          uint64_t flip);

#define MAKE_ENTRIES(key)                                                                                              \
    for (size_t i = first; i < first + count; i++) entries[i - first] = (td_sort_entry) {                              \
            key, (int64_t)i                                                                                            \
        }

#define DEFINE_MAKE_ENTRIES(function, isa, unused)                                                                     \
    TD_TARGET(isa)                                                                                                     \
    static void function(td_sort_entry *restrict entries, const td_tensor *x, size_t first, size_t count,              \
                         uint64_t flip) {                                                                              \
        if (x->dtype == TD_FLOAT64)                                                                                    \
            MAKE_ENTRIES(td_key_of_double(((const double *)x->data)[i], flip));                                        \
        else if (x->dtype == TD_FLOAT32)                                                                               \
            MAKE_ENTRIES(float_key(((const float *)x->data)[i], (uint32_t)flip));                                      \
        else if (x->dtype == TD_INT64)                                                                                 \
            MAKE_ENTRIES(((const uint64_t *)x->data)[i] ^ sign_bit ^ flip);                                            \
        else if (td_dtype_in(x->dtype, TD_FLOATS))                                                                     \
            MAKE_ENTRIES(float_key((float)td_float_at(x, i), (uint32_t)flip));                                         \
        else                                                                                                           \
            MAKE_ENTRIES((uint64_t)td_integer_at(x, i) ^ (x->dtype == TD_UINT64 ? 0 : sign_bit) ^ flip);               \
    }
TD_FOR_EACH_ISA(DEFINE_MAKE_ENTRIES, make_entries, )
static make_entries *const entry_makers[TD_ISA_COUNT] = TD_BY_ISA(make_entries);

static bool string_precedes(td_sorter *sorter, int64_t first, int64_t second) {
    const td_string *strings = sorter->x->data;
    td_string a = strings[sorter->descending ? second : first], b = strings[sorter->descending ? first : second];
    size_t shared = a.size < b.size ? a.size : b.size;
    sorter->compared_bytes += shared;
    /* Their keys are equal, so that many bytes are. */
    int order = shared > sizeof(uint64_t) ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order < 0 : a.size < b.size;
}

TD_INLINE bool precedes(td_sorter *sorter, const td_sort_entry *a, const td_sort_entry *b) {
    if (a->key == b->key) return string_precedes(sorter, a->position, b->position);
    return a->key < b->key;
}

static td_status note_compared_text(td_sorter *sorter) {
    uint64_t bytes = sorter->compared_bytes;
    sorter->compared_bytes = 0;
    return td_call_progress(sorter->call, bytes);
}

/* Sorts the items of x from `first` on into `dst`. Counting what precedes each one has no branch to mispredict. */
static td_status sort_run(td_sorter *sorter, td_sort_entry *dst, size_t first, size_t count) {
    const td_string *strings = sorter->x->data;
    td_sort_entry run[RUN];
    size_t places[RUN];
    uint64_t flip = sorter->descending ? UINT64_MAX : 0;
    for (size_t i = 0; i < count; i++) {
        run[i] = (td_sort_entry){string_key(strings[first + i]) ^ flip, (int64_t)(first + i)};
        size_t place = i;
        for (size_t earlier = 0; earlier < i; earlier++) {
            bool overtakes = precedes(sorter, &run[i], &run[earlier]);
            places[earlier] += overtakes;
            place -= overtakes;
        }
        places[i] = place;
        TD_TRY(note_compared_text(sorter));
    }
    for (size_t i = 0; i < count; i++) dst[places[i]] = run[i];
    return td_call_progress(sorter->call, count * NUMBER_PASS_NS);
}

/* Merges entries [first, middle) and [middle, end) into the same range of `spare`. */
static td_status merge(td_sorter *sorter, size_t first, size_t middle, size_t end) {
    const td_sort_entry *src = sorter->entries;
    td_sort_entry *dst = sorter->spare + first;
    size_t left = first, right = middle;
    TD_FOR_TILES(tile, end - first, sorter->call) {
        size_t i = tile.first;
        for (; i < tile.end && left < middle && right < end; i++) {
            size_t from_right = precedes(sorter, &src[right], &src[left]);
            dst[i] = src[left + (right - left) * from_right]; /* arithmetic, since a branch would be a coin toss */
            right += from_right;
            left += 1 - from_right;
            TD_TRY(note_compared_text(sorter));
        }
        for (; i < tile.end; i++) dst[i] = src[left < middle ? left++ : right++];
    }
    return td_call_progress(sorter->call, (end - first) * NUMBER_PASS_NS);
}

static void take_spare(td_sorter *sorter) {
    td_sort_entry *filled = sorter->spare;
    sorter->spare = sorter->entries;
    sorter->entries = filled;
}

/* Kept out of line, so that a short row of numbers does not pay for its frame. */
__attribute__((noinline)) static td_status merge_sort(td_sorter *sorter, size_t start, size_t length) {
    for (size_t first = 0; first < length; first += RUN)
        TD_TRY(sort_run(sorter, sorter->entries + first, start + first, td_min_size(length - first, RUN)));
    for (size_t width = RUN; width < length; width *= 2) {
        for (size_t first = 0; first < length; first += 2 * width)
            TD_TRY(merge(sorter, first, td_min_size(first + width, length), td_min_size(first + 2 * width, length)));
        take_spare(sorter);
    }
    return td_call_progress(sorter->call, TD_SEQUENCE_NS);
}

td_status td_sorter_sort_first(td_sorter *sorter, int64_t row, size_t wanted) {
    size_t start = (size_t)sorter->x->offsets[row], length = (size_t)td_sequence_length(sorter->x, row);
    if (sorter->x->dtype == TD_STRING) return merge_sort(sorter, start, length);
    make_entries *make = entry_makers[length < RUN ? TD_ISA_PORTABLE : td_isa_selected()];
    TD_FOR_TILES(tile, length, sorter->call) {
        make(sorter->entries + tile.first, sorter->x, start + tile.first, tile.end - tile.first,
             sorter->descending ? UINT64_MAX : 0);
    }
    if (length > 1) TD_TRY(td_sort_first_by_key(sorter->call, sorter->entries, sorter->spare, length, wanted));
    return td_call_progress(sorter->call, TD_SEQUENCE_NS);
}
