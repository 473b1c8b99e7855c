#include "core/describe/writing.h"

#include "core/io/json/tensor_write.h"
#include "core/json/cursor.h"

enum { WORK_PER_VERBATIM_BYTE = 8 };

bool td_document_charge(td_output *out, uint64_t work) {
    if (out->status == TD_OK) out->status = td_work_charge(&out->arena->work, work, out->err);
    return out->status == TD_OK;
}

enum { ESCAPE_SIZE = 6 }; /* \uXXXX */

/* Whether a \u escape starts here whose first digit is D, and whose second is one of `digits`. */
static bool is_surrogate(const char *at, const char *digits) {
    return at[0] == '\\' && at[1] == 'u' && (at[2] == 'd' || at[2] == 'D') && strchr(digits, at[3]);
}

/* Copies the checked string that starts at `start`, and returns its end. Strict readers refuse a whole document for one
 * lone surrogate, so that becomes U+FFFD. */
static const char *copy_string(td_output *out, const char *start) {
    static const char high[] = "89abAB", low[] = "cdefCDEF";
    const char *at = start + 1;
    while (*at != '"') {
        if (is_surrogate(at, high) && is_surrogate(at + ESCAPE_SIZE, low)) {
            at += ESCAPE_SIZE + ESCAPE_SIZE;
        } else if (is_surrogate(at, high) || is_surrogate(at, low)) {
            td_output_copy(out, start, (size_t)(at - start));
            td_output_text(out, "\\ufffd");
            at += ESCAPE_SIZE;
            start = at;
        } else {
            at += *at == '\\' ? 2 : 1;
        }
    }
    td_output_copy(out, start, (size_t)(at + 1 - start));
    return at + 1;
}

void td_document_write_verbatim(td_output *out, td_string text) {
    td_json json = td_json_open(text, out->arena, out->err);
    if (!td_document_charge(out, text.size * WORK_PER_VERBATIM_BYTE)) return;
    for (char next; out->status == TD_OK && (next = td_json_peek(&json));) {
        if (strchr("[]{},:", next)) {
            td_output_copy(out, json.at++, 1);
            continue;
        }
        if (next == '"') {
            json.at = copy_string(out, json.at);
            continue;
        }
        td_json_token token;
        out->status = td_json_scalar(&json, &token);
        if (out->status != TD_OK) return;
        const char *quote = token.kind == TD_JSON_NONFINITE ? "\"" : "";
        td_output_text(out, quote);
        td_output_copy(out, token.raw.bytes, token.raw.size);
        td_output_text(out, quote);
    }
}

void td_write_key(td_output *out, const char *key) {
    td_output_text(out, ",\"");
    td_output_text(out, key);
    td_output_text(out, "\":");
}

void td_write_text_member(td_output *out, const char *key, td_string text) {
    td_write_key(out, key);
    td_json_write_string(out, text);
}

void td_write_flag_member(td_output *out, const char *key, bool flag) {
    td_write_key(out, key);
    td_output_text(out, flag ? "true" : "false");
}

void td_write_named_start(td_output *out, td_string name) {
    td_output_text(out, "{\"name\":");
    td_json_write_string(out, name);
}
