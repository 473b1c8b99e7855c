#include "config/sources.h"
#include "core/json/cursor.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>

enum { MAX_FILE_BYTES = 64 << 10 };

/* jansson says what it expected, but not that this is a comment or a last comma. */
static const char *likely_slip(td_string text, const json_error_t *fault) {
    if (json_error_code(fault) == json_error_invalid_utf8) return "; save the file as UTF-8";
    td_error unused;
    td_json json = td_json_open(text, NULL, &unused);
    (void)td_json_skip(&json, NULL);
    return td_json_peek(&json) ? td_json_likely_slip(&json) : "";
}

static td_status parse_text(const char *path, td_string text, json_t **document, td_error *err) {
    const char *encoding = td_wide_encoding(text);
    if (encoding) return td_fail(err, TD_ERR_MALFORMED, NULL, "%s:1: the file is %s; save it as UTF-8", path, encoding);
    text = td_skip_byte_order_mark(text);
    json_error_t fault;
    *document = json_loadb(text.bytes, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (*document) return TD_OK;
    return td_fail(err, TD_ERR_MALFORMED, NULL, "%s:%d:%d: %s%s", path, fault.line, fault.column, fault.text,
                   likely_slip(text, &fault));
}

static td_status parse_file(const char *path, json_t **document, td_error *err) {
    char bytes[MAX_FILE_BYTES + 1];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file) (void)fclose(file);
    if (failure)
        return td_fail(err, TD_ERR_NOT_FOUND, NULL, "cannot read the config file %s: %s", path, strerror(failure));
    if (size > MAX_FILE_BYTES)
        return td_fail(err, TD_ERR_TOO_LARGE, NULL, "%s: a config file may hold at most %d bytes", path,
                       MAX_FILE_BYTES);
    return parse_text(path, (td_string){bytes, size}, document, err);
}

/* The same file then means the same from any working directory. */
static td_status set_path(td_settings *settings, const td_option *option, const char *config_path, const char *path,
                          td_error *err) {
    const char *slash = strrchr(config_path, '/');
    int folder_size = slash && *path && *path != '/' ? (int)(slash + 1 - config_path) : 0;
    char joined[PATH_MAX];
    if (snprintf(joined, sizeof joined, "%.*s%s", folder_size, config_path, path) >= (int)sizeof joined)
        return td_fail(err, TD_ERR_ARG, NULL, "%s is too long for a path", option->name);
    return td_option_set(settings, option, TD_FROM_FILE, joined, err);
}

static td_status read_member(td_settings *settings, const char *path, const char *key, const json_t *value,
                             td_error *err) {
    const td_option *option;
    TD_TRY(td_option_find(TD_FROM_FILE, td_str(key), &option, err));
    const char *text = json_string_value(value);
    if (text && option->kind == TD_OPTION_PATH) return set_path(settings, option, path, text, err);
    if (text) return td_option_set(settings, option, TD_FROM_FILE, text, err);
    if (option->kind == TD_OPTION_PATH || option->kind == TD_OPTION_TEXT)
        return td_fail(err, TD_ERR_ARG, NULL, "%s must be a string", key);

    /* 15 digits give a real back as it was typed, and 30.0 as 30. */
    td_phrase typed = {""};
    if (json_is_real(value))
        typed = td_phrase_of("%.15g", json_real_value(value));
    else
        json_dumpb(value, typed.text, sizeof typed.text - 1, JSON_ENCODE_ANY);
    return td_option_set(settings, option, TD_FROM_FILE, typed.text, err);
}

static td_status read_members(td_settings *settings, const char *path, json_t *document, td_error *err) {
    if (!json_is_object(document))
        return td_fail(err, TD_ERR_ARG, NULL, "the file must hold an object, such as {\"port\": 8080}");
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value) TD_TRY(read_member(settings, path, key, value, err));
    return TD_OK;
}

td_status td_read_config_file(td_settings *settings, const char *path, td_error *err) {
    json_t *document;
    TD_TRY(parse_file(path, &document, err));
    td_status status = read_members(settings, path, document, err);
    json_decref(document);
    return status == TD_OK ? TD_OK : td_error_within(err, "%s", path);
}
