#include "core/rows/ipc/write/metadata.h"

#include "core/rows/ipc/write/type.h"

#include <cstdlib>
#include <cstring>
#include <flatbuffers/flatbuffers.h>
#include <utility>

namespace {

using Reference = flatbuffers::Offset<void>;

enum { PAIR_ROOM = 64 };

/* A schema's metadata: a count of pairs, and then each key and value after its size. */
class Pairs {
  public:
    explicit Pairs(const char *metadata) : at(metadata), count(metadata ? next_size() : 0) {}

    size_t size() const { return count; }

    td_ipc_bytes next_text() {
        size_t size = next_size();
        at += size;
        return {at - size, size};
    }

  private:
    size_t next_size() {
        uint32_t size;
        memcpy(&size, at, sizeof size);
        at += sizeof size;
        return size;
    }

    const char *at;
    size_t count;
};

/* The builder asks once, since it starts with all the room that it can need. */
class GivenRoom : public flatbuffers::Allocator {
  public:
    explicit GivenRoom(void *room) : bytes(static_cast<uint8_t *>(room)) {}

    uint8_t *allocate(size_t /*size*/) override {
        if (!bytes) abort();
        return std::exchange(bytes, nullptr);
    }

    void deallocate(uint8_t * /*bytes*/, size_t /*size*/) override {}

  private:
    uint8_t *bytes;
};

/* The start of the room, a 32nd of it, holds the references that wait for their list. */
class Builder {
  public:
    explicit Builder(td_ipc_room room)
        : waiting(static_cast<Reference *>(room.bytes)), allocator(static_cast<char *>(room.bytes) + share(room)),
          flat((room.size - share(room)) / TD_IPC_ALIGNMENT * TD_IPC_ALIGNMENT, &allocator) {
        flat.ForceDefaults(true); /* not all of the format's are 0 */
    }

    Reference schema(const ArrowSchema &root) {
        Reference fields = children(root);
        auto start = flat.StartTable();
        add(TD_IPC_SCHEMA_FIELDS, fields);
        return flat.EndTable(start);
    }

    Reference batch(const td_ipc_batch_header &header) {
        Reference nodes = structs<td_ipc_node>(header.nodes), spans = structs<td_ipc_span>(header.spans);
        Reference view_counts = header.view_counts.size ? structs<int64_t>(header.view_counts) : Reference();
        auto start = flat.StartTable();
        add(TD_IPC_BATCH_ROWS, header.rows);
        add(TD_IPC_BATCH_NODES, nodes);
        add(TD_IPC_BATCH_BUFFERS, spans);
        add(TD_IPC_BATCH_VIEW_COUNTS, view_counts);
        return flat.EndTable(start);
    }

    Reference dictionary(int64_t id, Reference data) {
        auto start = flat.StartTable();
        add(TD_IPC_DICTIONARY_ID, id);
        add(TD_IPC_DICTIONARY_DATA, data);
        return flat.EndTable(start);
    }

    td_ipc_bytes message(uint8_t kind, Reference header, int64_t body_size) {
        auto start = flat.StartTable();
        add(TD_IPC_MESSAGE_BODY_SIZE, body_size);
        add(TD_IPC_MESSAGE_HEADER, header);
        add(TD_IPC_MESSAGE_VERSION, int16_t{TD_IPC_V5});
        add(TD_IPC_MESSAGE_KIND, kind);
        return finish(start);
    }

    td_ipc_bytes footer(Reference fields, td_ipc_bytes dictionary_blocks, td_ipc_bytes batch_blocks) {
        Reference dictionaries = structs<td_ipc_block>(dictionary_blocks);
        Reference batches = structs<td_ipc_block>(batch_blocks);
        auto start = flat.StartTable();
        add(TD_IPC_FOOTER_SCHEMA, fields);
        add(TD_IPC_FOOTER_DICTIONARIES, dictionaries);
        add(TD_IPC_FOOTER_BATCHES, batches);
        add(TD_IPC_FOOTER_VERSION, int16_t{TD_IPC_V5});
        return finish(start);
    }

  private:
    static size_t share(td_ipc_room room) { return room.size / 32 / TD_IPC_ALIGNMENT * TD_IPC_ALIGNMENT; }

    static flatbuffers::voffset_t position(int slot) {
        return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
    }

    template <typename Number> void add(int slot, Number value) { flat.AddElement<Number>(position(slot), value, 0); }

    void add(int slot, Reference reference) { flat.AddOffset(position(slot), reference); }

    td_ipc_bytes finish(flatbuffers::uoffset_t root_start) {
        flat.Finish(Reference(flat.EndTable(root_start)));
        return {flat.GetBufferPointer(), flat.GetSize()};
    }

    template <typename Item> Reference structs(td_ipc_bytes items) {
        flat.StartVector(items.size / sizeof(int64_t), sizeof(int64_t)); /* which aligns even an empty one */
        if (items.size) flat.PushBytes(static_cast<const uint8_t *>(items.bytes), items.size);
        return flat.EndVector(items.size / sizeof(Item));
    }

    template <typename Make> Reference list(size_t count, Make make) {
        Reference *items = waiting;
        waiting += count;
        for (size_t i = 0; i < count; i++) items[i] = make(i);
        waiting = items;
        return flat.CreateVector(items, count).Union();
    }

    Reference text(td_ipc_bytes bytes) {
        return flat.CreateString(static_cast<const char *>(bytes.bytes), bytes.size).Union();
    }

    Reference type(const td_ipc_written_type &written) {
        Reference zone = written.zone ? flat.CreateString(written.zone).Union() : Reference();
        auto start = flat.StartTable();
        /* Some slots are narrower. FlatBuffers are little-endian, so those read the same. */
        for (int slot = 0; slot < written.parameter_count; slot++) add(slot, written.parameters[slot]);
        add(written.parameter_count, zone);
        return flat.EndTable(start);
    }

    Reference encoding(const ArrowSchema &indices) {
        Reference index_type = type(td_ipc_type_to_write(&indices));
        auto start = flat.StartTable();
        add(TD_IPC_ENCODING_ID, dictionary_count++);
        add(TD_IPC_ENCODING_INDEX_TYPE, index_type);
        add(TD_IPC_ENCODING_IS_ORDERED, static_cast<uint8_t>((indices.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0));
        return flat.EndTable(start);
    }

    Reference metadata(Pairs pairs) {
        if (!pairs.size()) return {};
        return list(pairs.size(), [&](size_t) {
            Reference key = text(pairs.next_text());
            Reference value = text(pairs.next_text());
            auto start = flat.StartTable();
            add(TD_IPC_PAIR_KEY, key);
            add(TD_IPC_PAIR_VALUE, value);
            return Reference(flat.EndTable(start));
        });
    }

    Reference children(const ArrowSchema &parent) {
        return list(static_cast<size_t>(parent.n_children), [&](size_t i) { return field(*parent.children[i]); });
    }

    Reference field(const ArrowSchema &column) {
        const ArrowSchema &values = column.dictionary ? *column.dictionary : column;
        const td_ipc_written_type written = td_ipc_type_to_write(&values);
        Reference dictionary = column.dictionary ? encoding(column) : Reference();
        Reference below = children(values);
        Reference name = flat.CreateString(column.name ? column.name : "").Union();
        Reference parameters = type(written);
        Reference pairs = metadata(Pairs(column.metadata ? column.metadata : values.metadata));
        auto start = flat.StartTable();
        add(TD_IPC_FIELD_NAME, name);
        add(TD_IPC_FIELD_TYPE, parameters);
        add(TD_IPC_FIELD_DICTIONARY, dictionary);
        add(TD_IPC_FIELD_CHILDREN, below);
        add(TD_IPC_FIELD_METADATA, pairs);
        add(TD_IPC_FIELD_NULLABLE, static_cast<uint8_t>((column.flags & ARROW_FLAG_NULLABLE) != 0));
        add(TD_IPC_FIELD_TYPE_TAG, static_cast<uint8_t>(written.tag));
        return flat.EndTable(start);
    }

    Reference *waiting;
    GivenRoom allocator;
    flatbuffers::FlatBufferBuilder flat;
    int64_t dictionary_count = 0;
};

} // namespace

size_t td_ipc_schema_room(const ArrowSchema *schema) {
    size_t text_size = strlen(schema->format) + (schema->name ? strlen(schema->name) : 0);
    Pairs pairs(schema->metadata);
    for (size_t i = 0; i < 2 * pairs.size(); i++) text_size += PAIR_ROOM + pairs.next_text().size;
    size_t room = TD_IPC_TABLE_ROOM + text_size;
    for (int64_t i = 0; i < schema->n_children && room <= INT32_MAX; i++)
        room += td_ipc_schema_room(schema->children[i]);
    return room + (schema->dictionary ? td_ipc_schema_room(schema->dictionary) : 0);
}

td_ipc_bytes td_ipc_build_schema(td_ipc_room room, const ArrowSchema *schema) {
    Builder builder(room);
    return builder.message(TD_IPC_SCHEMA, builder.schema(*schema), 0);
}

td_ipc_bytes td_ipc_build_batch(td_ipc_room room, const td_ipc_batch_header *header) {
    Builder builder(room);
    Reference batch = builder.batch(*header);
    if (header->dictionary_id < 0) return builder.message(TD_IPC_RECORD_BATCH, batch, header->body_size);
    return builder.message(TD_IPC_DICTIONARY_BATCH, builder.dictionary(header->dictionary_id, batch),
                           header->body_size);
}

td_ipc_bytes td_ipc_build_footer(td_ipc_room room, const ArrowSchema *schema, td_ipc_bytes dictionaries,
                                 td_ipc_bytes batches) {
    Builder builder(room);
    return builder.footer(builder.schema(*schema), dictionaries, batches);
}
