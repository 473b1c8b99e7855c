#include "core/pipeline/holding.h"

#include <stdlib.h>

td_scope td_scope_open(td_arena *arena, uint64_t first_of_run) {
    bool shared_is_ours = arena->shared && arena->shared->serial >= first_of_run;
    return (td_scope){.arena = arena,
                      .first_of_step = arena->serial,
                      .shared = shared_is_ours ? arena->shared : NULL,
                      .shared_used = arena->shared_used,
                      .resources = arena->resources};
}

static uintptr_t start_of(const td_block *block) {
    return (uintptr_t)block;
}

static uintptr_t end_of(const td_block *block) {
    return (uintptr_t)block + block->mapped;
}

static bool contains(const td_block *block, const void *address) {
    return block && (uintptr_t)address >= start_of(block) && (uintptr_t)address < end_of(block);
}

static bool is_new(const td_scope *scope, const td_block *block) {
    return block && block->serial >= scope->first_of_step;
}

static const td_holding *holding_of_input(const td_scope *scope, size_t input) {
    return &scope->holdings[scope->slots[input]];
}

/* NULL if the address is in memory that outlasts the run. */
static td_block *block_at(const td_scope *scope, const void *address) {
    if (contains(scope->shared, address)) return scope->shared;
    for (td_block *block = scope->arena->newest; is_new(scope, block); block = block->older)
        if (contains(block, address)) return block;
    for (size_t i = 0; i < scope->input_count; i++) {
        const td_holding *input = holding_of_input(scope, i);
        if (contains(input->data, address)) return input->data;
        if (contains(input->offsets, address)) return input->offsets;
    }
    return NULL;
}

static bool is_filled_by(const td_block *block, const void *array, size_t size) {
    return block->bytes == array && block->paid == sizeof *block + size;
}

static bool has_room_for_text(const td_block *block, const td_tensor *output) {
    if (is_filled_by(block, output->data, td_tensor_bytes(output))) return false;
    return !output->ragged ||
           !is_filled_by(block, output->offsets, ((size_t)output->batch + 1) * sizeof *output->offsets);
}

static void append(td_block **blocks, size_t *count, td_block *block) {
    if (blocks) blocks[*count] = block;
    ++*count;
}

/* Counts the blocks that the output's text may lie in, and lists them unless `blocks` is NULL. Some may come twice.
 * The step's own are taken from `newest` down. */
static size_t list_candidates(const td_scope *scope, td_block *newest, const td_tensor *output, td_block **blocks,
                              bool with_shared) {
    size_t count = 0;
    if (with_shared) append(blocks, &count, scope->shared);
    for (td_block *block = newest; is_new(scope, block); block = block->older)
        if (has_room_for_text(block, output)) append(blocks, &count, block);
    for (size_t i = 0; i < scope->input_count; i++) {
        const td_holding *input = holding_of_input(scope, i);
        for (size_t j = 0; j < input->text_count; j++) append(blocks, &count, input->text[j]);
    }
    return count;
}

static int compare_addresses(const void *a, const void *b) {
    uintptr_t left = start_of(*(td_block *const *)a), right = start_of(*(td_block *const *)b);
    if (left == right) return 0;
    return left < right ? -1 : 1;
}

/* Sorts by address, and returns how many are left without the repeats. */
static size_t sort_distinct(td_block **blocks, size_t count) {
    if (count > 1) qsort(blocks, count, sizeof(td_block *), compare_addresses);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || blocks[i] != blocks[distinct - 1]) blocks[distinct++] = blocks[i];
    return distinct;
}

/* How many of the sorted blocks start at or before `address`. */
static size_t count_up_to(td_block *const *blocks, size_t count, uintptr_t address) {
    size_t low = 0, high = count; /* blocks[0..low) do, and blocks[high..count) do not */
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (start_of(blocks[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sets used[i] for each of the sorted blocks that a string points into. */
static void mark_used(const td_tensor *output, td_block *const *blocks, size_t count, bool *used) {
    const td_string *strings = output->data;
    size_t unmarked = count;
    /* [from, to) is the block, or the gap between two, of the last string that was searched for. Neighbours mostly
     * lie together, so most strings need no search. */
    uintptr_t from = 0, to = 0;
    for (size_t i = 0, total = td_tensor_count(output); i < total && unmarked > 0; i++) {
        uintptr_t address = (uintptr_t)strings[i].bytes;
        if ((address >= from && address < to) || strings[i].size == 0) continue;
        size_t next = count_up_to(blocks, count, address);
        if (next > 0 && address < end_of(blocks[next - 1])) {
            from = start_of(blocks[next - 1]);
            to = end_of(blocks[next - 1]);
            if (!used[next - 1]) unmarked--;
            used[next - 1] = true;
        } else {
            from = next > 0 ? end_of(blocks[next - 1]) : 0;
            to = next < count ? start_of(blocks[next]) : UINTPTR_MAX;
        }
    }
}

static td_block *hold(td_block *block) {
    if (block) block->holders++;
    return block;
}

static td_status hold_text(const td_scope *scope, const td_tensor *output, td_holding *holding, td_error *err) {
    td_arena *arena = scope->arena;
    /* Both are read before the list is allocated, which may change them. */
    td_block *newest = arena->newest;
    bool cut_from_shared =
        scope->shared && (arena->shared != scope->shared || arena->shared_used != scope->shared_used);
    size_t count = list_candidates(scope, newest, output, NULL, cut_from_shared);
    if (count == 0) return TD_OK; /* as when strings only point into the request */

    TD_TRY(td_work_charge(&arena->work, td_tensor_count(output), err));
    td_block **blocks = td_arena_zeroed(arena, count, sizeof(td_block *) + sizeof(bool), err);
    if (!blocks) return td_failure(err);
    bool *used = (bool *)(blocks + count);
    count = sort_distinct(blocks, list_candidates(scope, newest, output, blocks, cut_from_shared));
    mark_used(output, blocks, count, used);

    for (size_t i = 0; i < count; i++)
        if (used[i]) blocks[holding->text_count++] = hold(blocks[i]);
    if (holding->text_count == 0) return TD_OK;
    holding->text = blocks;
    holding->text_list = hold(block_at(scope, blocks));
    return TD_OK;
}

td_status td_scope_hold(const td_scope *scope, const td_tensor *output, td_holding *holding, td_error *err) {
    *holding = (td_holding){.data = hold(block_at(scope, output->data))};
    if (output->ragged) holding->offsets = hold(block_at(scope, output->offsets));
    return output->dtype == TD_STRING ? hold_text(scope, output, holding, err) : TD_OK;
}

static void drop_if_unheld(td_block *block, td_arena *arena) {
    if (block->holders == 0 && block != arena->shared) td_arena_drop(arena, block);
}

void td_scope_close(const td_scope *scope) {
    td_arena *arena = scope->arena;
    td_arena_destroy_since(arena, scope->resources);
    for (td_block *block = arena->newest, *older; is_new(scope, block); block = older) {
        older = block->older;
        drop_if_unheld(block, arena);
    }
    if (scope->shared) drop_if_unheld(scope->shared, arena);
}

static void let_go(td_block *block, td_arena *arena) {
    if (!block) return;
    block->holders--;
    drop_if_unheld(block, arena);
}

void td_holding_release(td_holding *holding, td_arena *arena) {
    let_go(holding->data, arena);
    let_go(holding->offsets, arena);
    for (size_t i = 0; i < holding->text_count; i++) let_go(holding->text[i], arena);
    let_go(holding->text_list, arena); /* last, since the loop reads it */
    *holding = (td_holding){0};
}
