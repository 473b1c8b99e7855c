// A file that is opened or dropped. The page is for trying things, so it takes only the start of a long one.

const FILE_WINDOW = {bytes: 8 << 20, records: 1000};

// Gives {text, body, notice}. The body is what to send: for a file that is not UTF-8 its bytes, so that the server can
// say what it is.
async function openFile(file, inputs) {
  const start = file.slice(0, FILE_WINDOW.bytes), bytes = await start.arrayBuffer(), isCut = start.size < file.size;
  let text;
  try {
    text = new TextDecoder("utf-8", {fatal: true}).decode(bytes, {stream: isCut});
  } catch {
    return {text: new TextDecoder().decode(bytes.slice(0, 1 << 16)), body: start};
  }
  const rows = mediaTypeOf(text) === "application/json" ? [] : readRecords(text, inputs).rows;
  if (rows.length > FILE_WINDOW.records) {
    text = text.slice(0, rows[FILE_WINDOW.records - 1].end);
    return {text, body: text, notice: `The first ${FILE_WINDOW.records} records of ${file.name}.`};
  }
  if (isCut) throw {error: `${file.name} is too large for this page, which reads ${FILE_WINDOW.bytes >> 20} MiB; send it with curl`};
  return {text, body: text};
}
