#include "core/kernels/tree_walk.h"

#include "core/base/double_bits.h"

enum { ABREAST = 4, ABREAST_IN_ONE_ROW = 10, KEYED_TOGETHER = 16 };

TD_INLINE int64_t number_key(double x) {
    int64_t bits = (int64_t)td_double_bits(x + 0.0); /* which turns -0 into 0 */
    return bits ^ (int64_t)((uint64_t)(bits >> 63) >> 1);
}

int64_t td_number_key(double x) {
    return number_key(x);
}

TD_INLINE int64_t key_of(td_tree_key key, double x) {
    int64_t plain = __builtin_expect(key.kind == TD_NUMBER_KEY, 1) ? number_key(x)
                    : key.kind == TD_MASK_KEY                      ? (int64_t)1 << td_code_below(x, TD_MASKED_CODES)
                                                                   : td_code_below(x, 1U << 31);
    int64_t if_gap = -(int64_t)td_split_sees_gap(x, key.zero_is_gap);
    return plain ^ ((plain ^ key.gap) & if_gap);
}

int64_t td_key_of(const td_tree_key *key, double x) {
    return key_of(*key, x);
}

/* One key at a time, so that what it asks for is read once for all the rows. */
TD_INLINE void make_rows_of_keys(const td_walk_trees *trees, td_float_rows x, size_t rows, int64_t *restrict keys) {
    size_t stride = td_keys_in_row(trees);
    int64_t *places = keys + trees->places_below;
    for (size_t row = 0; row < rows; row++) places[row * stride] = INT64_MIN;
    const td_tree_key *keys_to_make = trees->keys;
    for (size_t i = 0, count = trees->key_count; i < count; i++) {
        td_tree_key key = keys_to_make[i];
        int64_t *place = places + key.place;
        if (key.kind != TD_NUMBER_KEY || key.zero_is_gap) {
            for (size_t row = 0; row < rows; row++)
                place[row * stride] = key_of(key, td_widened(x, row * x.columns + key.column));
            continue;
        }
        for (size_t row = 0; row < rows; row++) {
            double value = td_widened(x, row * x.columns + key.column);
            int64_t number = number_key(value);
            __asm__("" : "+r"(number)); /* keeps this a conditional move, since gaps come at random */
            place[row * stride] = isnan(value) ? key.gap : number;
        }
    }
}

TD_INLINE void make_typed_keys(const td_walk_trees *trees, td_float_rows x, size_t rows, int64_t *keys) {
    if (x.is_double)
        make_rows_of_keys(trees, (td_float_rows){x.data, x.columns, true}, rows, keys);
    else
        make_rows_of_keys(trees, (td_float_rows){x.data, x.columns, false}, rows, keys);
}

void td_make_keys(const td_walk_trees *trees, td_float_rows x, size_t rows, int64_t *keys) {
    size_t stride = td_keys_in_row(trees), row = 0;
    for (; row + KEYED_TOGETHER <= rows; row += KEYED_TOGETHER)
        make_typed_keys(trees, td_rows_from(x, row), KEYED_TOGETHER, keys + row * stride);
    for (; row < rows; row++) make_typed_keys(trees, td_rows_from(x, row), 1, keys + row * stride);
}

void td_walkers_start(td_walkers *restrict walkers, const td_walk_trees *trees, size_t first_tree, size_t count,
                      size_t rows) {
    walkers->first_tree = first_tree;
    walkers->trees = count;
    walkers->rows = rows;
    walkers->live_count = count * rows;
    uint32_t below = (uint32_t)trees->places_below, stride = (uint32_t)td_keys_in_row(trees);
    if (rows == 1) {
        memcpy(walkers->at, trees->roots + first_tree, count * sizeof *walkers->at);
    } else {
        for (size_t tree = 0; tree < count; tree++) {
            uint32_t root = trees->roots[first_tree + tree];
            for (size_t row = 0; row < rows; row++) {
                walkers->at[tree * rows + row] = root;
                walkers->keys[tree * rows + row] = below + (uint32_t)row * stride;
            }
        }
    }
    for (uint16_t i = 0; i < (uint16_t)(count * rows); i++) walkers->live[i] = i;
}

static bool list_has(const td_walk_trees *trees, const td_walk_node *node, int64_t code) {
    const int32_t(*pairs)[2] = trees->categories + node->list.first;
    for (size_t count = node->list.count; count > 1; count -= count / 2)
        pairs += count / 2 & -(size_t)(pairs[count / 2][1] <= code);
    return (*pairs)[1] == code || code == TD_LIST_GAP_LEFT;
}

/* What a walk knows beforehand. With one row the walkers share their keys, so more of them fit the registers. */
typedef struct {
    bool has_masks, has_lists, is_one_row;
} walk_form;

TD_INLINE uint32_t step(const td_walk_trees *trees, const td_walk_node *node, const int64_t *keys, walk_form form) {
    int64_t place = node->place, key = keys[place];
    if (form.has_lists && __builtin_expect(place < trees->lowest_mask, 0))
        return node->left + !list_has(trees, node, key);
    /* A mask's key is one bit, which makes the mask greater unless the mask has it. */
    if (form.has_masks) key |= node->threshold & place >> 63;
    return node->left + (key > node->threshold);
}

TD_INLINE void advance_some(td_walkers *restrict walkers, const td_walk_trees *trees, const int64_t *all_keys,
                            const uint16_t *ids, size_t count, walk_form form) {
    const td_walk_node *nodes = trees->nodes;
    uint32_t at[ABREAST_IN_ONE_ROW];
    const int64_t *keys[ABREAST_IN_ONE_ROW];
    for (size_t i = 0; i < count; i++) {
        at[i] = walkers->at[ids[i]];
        keys[i] = all_keys + (form.is_one_row ? trees->places_below : walkers->keys[ids[i]]);
    }
    for (int steps = 0; steps < TD_STEPS_IN_ROUND; steps++)
        for (size_t i = 0; i < count; i++) at[i] = step(trees, &nodes[at[i]], keys[i], form);
    for (size_t i = 0; i < count; i++) walkers->at[ids[i]] = at[i];
}

TD_INLINE void advance_all(td_walkers *walkers, td_walk_trees trees, const int64_t *keys, walk_form form) {
    size_t abreast = form.is_one_row ? ABREAST_IN_ONE_ROW : ABREAST;
    size_t i = 0, count = walkers->live_count;
    for (; i + abreast <= count; i += abreast) advance_some(walkers, &trees, keys, walkers->live + i, abreast, form);
    for (; i < count; i++) advance_some(walkers, &trees, keys, walkers->live + i, 1, form);
}

TD_INLINE void advance_by_keys(td_walkers *walkers, const td_walk_trees *trees, const int64_t *keys, bool is_one_row) {
    if (trees->places_below > (size_t)-trees->lowest_mask)
        advance_all(walkers, *trees, keys, (walk_form){.has_masks = true, .has_lists = true, .is_one_row = is_one_row});
    else if (trees->places_below > 0)
        advance_all(walkers, *trees, keys, (walk_form){.has_masks = true, .is_one_row = is_one_row});
    else
        advance_all(walkers, *trees, keys, (walk_form){.is_one_row = is_one_row});
}

void td_walkers_advance(td_walkers *restrict walkers, const td_walk_trees *trees, const int64_t *keys) {
    if (walkers->rows == 1)
        advance_by_keys(walkers, trees, keys, true);
    else
        advance_by_keys(walkers, trees, keys, false);

    /* In a pass of its own, the cache misses of a deep forest overlap. */
    size_t kept = 0;
    for (size_t i = 0, count = walkers->live_count; i < count; i++) {
        uint16_t id = walkers->live[i];
        walkers->live[kept] = id;
        kept += trees->nodes[walkers->at[id]].place != 0;
    }
    walkers->live_count = kept;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_ADD(type)                                                                                               \
    static void add_##type(const td_walkers *walkers, const td_walk_trees *trees, td_float_rows scores) {              \
        const type *values = trees->values.data;                                                                       \
        size_t rows = walkers->rows, width = trees->values.columns;                                                    \
        for (size_t row = 0; row < rows; row++) {                                                                      \
            type *restrict sums = (type *)scores.data + row * scores.columns;                                          \
            const uint32_t *at = walkers->at + row;                                                                    \
            if (scores.columns == 1) {                                                                                 \
                type sum = *sums;                                                                                      \
                for (size_t tree = 0; tree < walkers->trees; tree++)                                                   \
                    sum += values[trees->nodes[at[tree * rows]].leaf.row];                                             \
                *sums = sum;                                                                                           \
                continue;                                                                                              \
            }                                                                                                          \
            for (size_t tree = 0; tree < walkers->trees; tree++) {                                                     \
                const type *terms = values + trees->nodes[at[tree * rows]].leaf.row * width;                           \
                size_t target = (size_t)trees->targets[walkers->first_tree + tree];                                    \
                for (size_t k = 0; k < width; k++) sums[target + k] += terms[k];                                       \
            }                                                                                                          \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_ADD(float)
DEFINE_ADD(double)

void td_walkers_finish(const td_walkers *walkers, const td_walk_trees *trees, td_tree_results results) {
    (results.scores.is_double ? add_double : add_float)(walkers, trees, results.scores);
    if (!results.leaves) return;
    for (size_t row = 0; row < walkers->rows; row++)
        for (size_t tree = 0; tree < walkers->trees; tree++)
            results.leaves[row * results.tree_count + walkers->first_tree + tree] =
                trees->nodes[walkers->at[tree * walkers->rows + row]].leaf.number;
}
