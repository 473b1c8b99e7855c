#include "core/rows/ipc/flat.h"

#include <flatbuffers/flatbuffers.h>

namespace {

using flatbuffers::uoffset_t;

flatbuffers::Verifier verifier(const td_flatbuffer *buffer) {
    return {buffer->bytes, buffer->size};
}

bool passes(td_flatbuffer *buffer, bool is_sound) {
    buffer->is_damaged |= !is_sound;
    return is_sound;
}

const uint8_t *follow(td_flatbuffer *buffer, const uint8_t *reference) {
    if (!reference) return nullptr;
    uoffset_t distance = verifier(buffer).VerifyOffset(static_cast<size_t>(reference - buffer->bytes));
    return passes(buffer, distance != 0) ? reference + distance : nullptr;
}

td_flat_table table_behind(td_flatbuffer *buffer, const uint8_t *reference) {
    const uint8_t *at = follow(buffer, reference);
    return {buffer, at && passes(buffer, verifier(buffer).VerifyTableStart(at)) ? at : nullptr};
}

const uint8_t *field_at(td_flat_table table, int slot, size_t width) {
    if (!table.at) return nullptr;
    auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
    auto offset = reinterpret_cast<const flatbuffers::Table *>(table.at)->GetOptionalFieldOffset(field);
    if (!offset) return nullptr;
    bool is_sound = verifier(table.buffer).VerifyFieldStruct(table.at, offset, width, width);
    return passes(table.buffer, is_sound) ? table.at + offset : nullptr;
}

} // namespace

td_flat_table td_flat_root(td_flatbuffer *buffer) {
    return table_behind(buffer, buffer->bytes);
}

td_flat_table td_flat_child(td_flat_table table, int slot) {
    return table_behind(table.buffer, field_at(table, slot, sizeof(uoffset_t)));
}

int64_t td_flat_integer(td_flat_table table, int slot, size_t width, int64_t if_absent) {
    const uint8_t *at = field_at(table, slot, width);
    if (!at) return if_absent;
    switch (width) {
    case 1: return flatbuffers::ReadScalar<int8_t>(at);
    case 2: return flatbuffers::ReadScalar<int16_t>(at);
    case 4: return flatbuffers::ReadScalar<int32_t>(at);
    default: return flatbuffers::ReadScalar<int64_t>(at);
    }
}

td_flat_vector td_flat_structs(td_flat_table table, int slot, size_t item_size) {
    td_flatbuffer *buffer = table.buffer;
    const uint8_t *at = follow(buffer, field_at(table, slot, sizeof(uoffset_t)));
    if (!at || !passes(buffer, verifier(buffer).VerifyVectorOrString(at, item_size))) return {buffer, nullptr, 0};
    return {buffer, at + sizeof(uoffset_t), flatbuffers::ReadScalar<uoffset_t>(at)};
}

td_string td_flat_string(td_flat_table table, int slot) {
    td_flat_vector text = td_flat_structs(table, slot, 1);
    if (!text.items) return {"", 0};
    const auto *string = reinterpret_cast<const flatbuffers::String *>(text.items - sizeof(uoffset_t));
    if (!passes(table.buffer, verifier(table.buffer).VerifyString(string))) return {"", 0};
    return {string->c_str(), text.count};
}

td_flat_vector td_flat_tables(td_flat_table table, int slot) {
    return td_flat_structs(table, slot, sizeof(uoffset_t));
}

td_flat_table td_flat_table_at(td_flat_vector tables, size_t index) {
    return table_behind(tables.buffer, tables.items + index * sizeof(uoffset_t));
}
