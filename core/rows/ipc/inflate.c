#include "core/rows/ipc/inflate.h"

#include "core/rows/ipc/format.h"

#include <lz4frame.h>
#include <zstd.h>

enum { LEFT_UNCOMPRESSED = -1, LZ4_HISTORY = 128 << 10 };

static int64_t declared_size(td_string buffer) {
    int64_t size = 0;
    if (buffer.size >= sizeof size) memcpy(&size, buffer.bytes, sizeof size);
    return size;
}

uint64_t td_ipc_inflated_size(td_string buffer) {
    int64_t size = declared_size(buffer);
    return size < 0 ? 0 : (uint64_t)size;
}

static td_status fail_inflating(td_ipc_reader *reader, const td_ipc_field *field, const char *codec, const char *why) {
    return td_ipc_fail(reader, field, td_phrase_of("%s cannot inflate a buffer: %s", codec, why).text);
}

static td_status fail_memory(td_ipc_reader *reader) {
    return td_fail(reader->err, TD_ERR_BUSY, NULL, "the system has no memory left to inflate the body; try again");
}

static const char wrong_size[] = "it does not have the size that it declares";

static void free_zstd(void *context) {
    ZSTD_freeDCtx(context);
}

static td_status inflate_zstd(td_ipc_reader *reader, const td_ipc_field *field, td_string from, char *to, size_t size) {
    if (!reader->zstd) {
        reader->zstd = ZSTD_createDCtx();
        if (!reader->zstd) return fail_memory(reader);
        TD_TRY(td_arena_adopt(reader->arena, reader->zstd, free_zstd, ZSTD_sizeof_DCtx(reader->zstd), reader->err));
    }
    size_t made = ZSTD_decompressDCtx(reader->zstd, to, size, from.bytes, from.size);
    if (made == size) return TD_OK;
    return fail_inflating(reader, field, "zstd", ZSTD_isError(made) ? ZSTD_getErrorName(made) : wrong_size);
}

static void free_lz4(void *context) {
    LZ4F_freeDecompressionContext(context);
}

/* The context takes two blocks of memory, of a size that the frame chooses; so it lasts for only this buffer. */
static td_status inflate_lz4(td_ipc_reader *reader, const td_ipc_field *field, td_string from, char *to, size_t size) {
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) return fail_memory(reader);
    LZ4F_frameInfo_t frame = {.blockSizeID = LZ4F_max64KB};
    size_t header = from.size, outcome = LZ4F_getFrameInfo(context, &frame, from.bytes, &header);
    size_t block = (size_t)1 << (8 + 2 * frame.blockSizeID), taken = from.size - header, made = size;
    const td_resource *earlier = reader->arena->resources;
    TD_TRY(td_arena_adopt(reader->arena, context, free_lz4, 2 * block + LZ4_HISTORY, reader->err));
    LZ4F_decompressOptions_t options = {.stableDst = 1};
    if (!LZ4F_isError(outcome)) outcome = LZ4F_decompress(context, to, &made, from.bytes + header, &taken, &options);
    td_arena_destroy_since(reader->arena, earlier);
    if (outcome == 0 && made == size) return TD_OK;
    return fail_inflating(reader, field, "LZ4", LZ4F_isError(outcome) ? LZ4F_getErrorName(outcome) : wrong_size);
}

td_status td_ipc_inflate(td_ipc_reader *reader, const td_ipc_field *field, int codec, td_string *buffer) {
    if (buffer->size == 0) return TD_OK;
    int64_t size = declared_size(*buffer);
    if (buffer->size < sizeof size || size < LEFT_UNCOMPRESSED)
        return td_ipc_fail(reader, field, "a compressed buffer does not start with its size");
    td_string rest = {buffer->bytes + sizeof size, size ? buffer->size - sizeof size : 0};
    *buffer = rest;
    if (size <= 0) return TD_OK;
    char *room = td_arena_alloc_text(reader->arena, (size_t)size, reader->err);
    if (!room) return td_failure(reader->err);
    *buffer = (td_string){room, (size_t)size};
    return (codec == TD_IPC_LZ4 ? inflate_lz4 : inflate_zstd)(reader, field, rest, room, (size_t)size);
}
