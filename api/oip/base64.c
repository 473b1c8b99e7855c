#include "api/oip/base64.h"

#include <limits.h>
#include <netinet/in.h>
#include <resolv.h>

static td_status decode(td_string *text, const td_place *place, td_arena *arena, td_error *err) {
    TD_NEW(char, terminated, text->size + 1, arena, err);
    TD_NEW(unsigned char, bytes, text->size + 1, arena, err);
    memcpy(terminated, text->bytes, text->size);
    int size = strlen(terminated) == text->size ? b64_pton(terminated, bytes, text->size + 1) : -1;
    if (size < 0) return td_fail(err, TD_ERR_VALUE, place, "%s is not base64", td_quote(*text).text);
    *text = (td_string){(const char *)bytes, (size_t)size};
    return TD_OK;
}

static td_status encode(td_string *bytes, const td_place *place, td_arena *arena, td_error *err) {
    (void)place;
    size_t size = (bytes->size + 2) / 3 * 4;
    TD_NEW(char, text, size + 1, arena, err);
    b64_ntop((const unsigned char *)bytes->bytes, bytes->size, text, size + 1);
    *bytes = (td_string){text, size};
    return TD_OK;
}

typedef td_status converter(td_string *string, const td_place *place, td_arena *arena, td_error *err);

static td_status convert(td_value *value, converter *convert_one, td_arena *arena, td_error *err) {
    td_tensor *tensor = &value->tensor;
    if (value->bare || tensor->dtype != TD_STRING)
        return td_fail(err, TD_ERR_DTYPE, &value->place, "the content_type base64 is only for BYTES, with no nulls");
    const td_string *given = tensor->data;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    td_string *strings = tensor->data;
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        strings[i] = given[i];
        if (strings[i].size > INT_MAX / 2) /* the library counts in an int */
            return td_fail(err, TD_ERR_TOO_LARGE, &value->place, "a string in base64 may have up to 1 GiB");
        TD_TRY(convert_one(&strings[i], &value->place, arena, err));
    }
    return TD_OK;
}

td_status td_decode_base64(td_value *value, td_arena *arena, td_error *err) {
    return convert(value, decode, arena, err);
}

td_status td_encode_base64(td_value *value, td_arena *arena, td_error *err) {
    return convert(value, encode, arena, err);
}
