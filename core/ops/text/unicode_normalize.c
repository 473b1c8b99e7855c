#include "core/ops/text/characters.h"

#include <stdlib.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

enum { FORM, DROP };
enum { DROP_NONE, DROP_COMBINING, DROP_NON_ASCII };
enum { PIECE = 1024, MOST_HELD = 4096, MOST_GROWTH = 11, NORMALIZE_NS = 40 };

static const uninorm_t forms[] = {UNINORM_NFC, UNINORM_NFD, UNINORM_NFKC, UNINORM_NFKD};

/* libunistring gets a string in pieces, so that its time and memory are bounded. What follows a piece can change only
 * the last base character of its normal form and the marks after that, so those are held back to start the next. */
typedef struct {
    td_call *call;
    td_text_builder text;
    uint8_t *pending; /* room for MOST_HELD + PIECE bytes */
    size_t held;
} normalizer;

static td_status put_kept(normalizer *n, const uint8_t *at, const uint8_t *end) {
    int64_t drop = n->call->args[DROP].integer;
    if (drop == DROP_NONE) return td_text_append(&n->text, td_span((const char *)at, (const char *)end));
    while (at < end) {
        ucs4_t character;
        size_t size = (size_t)u8_mbtouc(&character, at, (size_t)(end - at));
        bool kept = size == 1 || (drop == DROP_COMBINING && uc_combining_class(character) == 0);
        if (kept) TD_TRY(td_text_append(&n->text, (td_string){(const char *)at, size}));
        at += size;
    }
    return TD_OK;
}

static const uint8_t *last_base(const uint8_t *begin, const uint8_t *at) {
    while (at > begin) {
        ucs4_t character;
        at = u8_prev(&character, at, begin);
        if (uc_combining_class(character) == 0) break;
    }
    return at;
}

static td_status put_normal(normalizer *n, size_t i, const uint8_t *begin, const uint8_t *end, bool continues) {
    const uint8_t *settled = continues ? last_base(begin, end) : end;
    n->held = (size_t)(end - settled);
    if (n->held > MOST_HELD) return td_fail_element(n->call, 0, i, "has more than 4 KB of combining marks in a row");
    memcpy(n->pending, settled, n->held);
    return put_kept(n, begin, settled);
}

static td_status put_piece(normalizer *n, size_t i, td_string piece, bool continues) {
    size_t pending = n->held + piece.size;
    TD_TRY(td_call_charge(n->call, pending, NORMALIZE_NS));
    memcpy(n->pending + n->held, piece.bytes, piece.size);
    uint8_t room[MOST_HELD + PIECE * MOST_GROWTH];
    size_t size = sizeof room;
    uint8_t *normal = u8_normalize(forms[n->call->args[FORM].integer], n->pending, pending, room, &size);
    if (!normal) return td_fail(n->call->err, TD_ERR_INTERNAL, NULL, "memory ran out");
    td_status status = put_normal(n, i, normal, normal + size, continues);
    if (normal != room) free(normal);
    return status;
}

/* An ASCII character is normal in every form, and never joins what is before it; but it may join what follows. */
static td_status put_string(normalizer *n, size_t i, td_string string) {
    TD_TRY(td_text_reserve(&n->text, string.size));
    const char *end = string.bytes + string.size;
    for (const char *at = string.bytes; at < end;) {
        td_string rest = td_span(at, end);
        const char *start = at, *limit = at + td_take_text(&rest, PIECE).size;
        while (at < limit && td_is_ascii(*at) && (at + 1 == end || td_is_ascii(at[1]))) at++;
        if (at > start) {
            TD_TRY(td_put_text(n->call, &n->text, td_span(start, at)));
            continue;
        }
        do at++;
        while (at < limit && !td_is_ascii(*at));
        TD_TRY(put_piece(n, i, td_span(start, at), at < end && !td_is_ascii(*at)));
    }
    return TD_OK;
}

static td_status unicode_normalize_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    td_string *results = call->out->data;
    uint8_t pending[MOST_HELD + PIECE];
    normalizer n = {call, td_text_builder_make(call->arena, call->err), pending, 0};
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            size_t characters;
            TD_TRY(td_count_characters(call, i, &characters));
            results[i] = strings[i];
            if (characters == strings[i].size) continue;
            TD_TRY(put_string(&n, i, strings[i]));
            results[i] = td_text_finish(&n.text);
        }
    }
    return TD_OK;
}

const td_op td_op_unicode_normalize = {
    .name = "UnicodeNormalize",
    .summary = "Puts each string in a Unicode normal form, and may strip its accents.",
    .details =
        "`drop` then removes the characters whose combining class is not 0, or all that are not ASCII. Text that "
        "is not UTF-8 is an error, and more than 4 KB of combining marks in a row may be. A ragged input keeps "
        "its lengths. " TD_UNICODE_VERSION_NOTE,
    .reference = "Python's `unicodedata.normalize`, on the characters that both know. NFKD with `drop` is "
                 "scikit-learn's `strip_accents`: `combining` is \"unicode\", and `non_ascii` is \"ascii\".",
    .example = "{\"args\":{\"form\":\"NFKD\",\"drop\":\"combining\"},\"inputs\":{\"x\":[\"café\",\"ﬁn\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"form", "The normal form.", TD_ARG_CHOICE,
                                   .choices = (const char *const[]){"NFC", "NFD", "NFKC", "NFKD", NULL}},
                                  {"drop", "What to remove afterwards.", TD_ARG_CHOICE, .fallback = DROP_NONE,
                                   .choices = (const char *const[]){"none", "combining", "non_ascii", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 6,
    .rows = {TD_ROWS_APART},
    .run = unicode_normalize_run,
};
