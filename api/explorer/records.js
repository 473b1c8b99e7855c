// What a body holds: its format and, if it is records, a table of them.

const RECORD_LISTS = ["records", "instances", "dataframe_records"];
const NOT_AN_EVENT = [...RECORD_LISTS, "inputs", "dataframe_split"];

function mediaTypeOf(text) {
  const start = text.trimStart();
  if (!start) return "application/json";
  if (!"{[".includes(start[0])) return "text/csv";
  return /^\{.*\}[ \t]*\r?\n\s*\{/.test(start) ? "application/x-ndjson" : "application/json";
}

// The values of an object and of those inside it, by their dotted names.
function* leavesOf(record, prefix = "") {
  for (const [key, value] of Object.entries(record)) {
    if (isObject(value)) yield* leavesOf(value, `${prefix}${key}.`);
    else yield [prefix + key, value];
  }
}

// Each of `records` is {value, span}, where `span` finds a JSON Pointer inside the record.
function tableOf(records) {
  const flat = records.map(({value}) => new Map(isObject(value) ? leavesOf(value) : []));
  const labels = [...new Set(flat.flatMap((leaves) => [...leaves.keys()]))];
  return {
    columns: labels.map((label) => ({label, path: columnPath(label)})),
    rows: records.map((record, i) => ({
      ...record,
      cell: (column) => flat[i].has(labels[column]) ? oneLine(flat[i].get(labels[column])) : "",
      span: (_, pointer) => record.span(pointer),
    })),
  };
}

function readJsonLines(text) {
  return tableOf([...text.matchAll(/\S.*/g)].map(({0: line, index: start}) => {
    const end = start + line.length;
    try {
      const span = (pointer) => readJson(line, pointer).span?.map((place) => start + place) ?? [start, end];
      return {value: readJson(line).value, end, span};
    } catch {
      return {end, span: () => [start, end]};
    }
  }));
}

function readJsonRecords(text) {
  const body = readJson(text).value;
  const key = isObject(body) ? RECORD_LISTS.find((name) => Array.isArray(body[name])) : undefined;
  const record = (value, base) => ({value, span: (pointer) => readJson(text, base + pointer).span});
  if (key) return tableOf(body[key].map((value, i) => record(value, `/${key}/${i}`)));
  if (Array.isArray(body)) return tableOf(body.map((value, i) => record(value, `/${i}`)));
  return isObject(body) && !NOT_AN_EVENT.some((name) => name in body) ? tableOf([record(body, "")]) : null;
}

// Gives {columns: [{label, path}], rows: [{cell(column), span(path, pointer)}]}, or null if the body has no records.
// Rows of CSV and JSON Lines also have their `end` in the text. Throws on broken JSON.
function readRecords(text, inputs) {
  const type = mediaTypeOf(text);
  if (type === "text/csv") return readCsv(text, inputs.map(inputPath));
  return type === "application/json" ? readJsonRecords(text) : readJsonLines(text);
}

// The record that an error is about, and the JSON Pointer inside it.
function faultyRecord({code, at, record, line}, table) {
  const inList = at?.match(new RegExp(`^(?:/(?:${RECORD_LISTS.join("|")}))?/(\\d+)(/.*)?$`));
  if (inList) return {row: Number(inList[1]), pointer: inList[2] ?? ""};
  const isEvent = at && code !== "malformed" && table.rows.length === 1;
  if (record !== undefined || isEvent) return {row: record ?? 0, pointer: isEvent ? at : ""};
  return line && table.rows[0]?.line ? {row: table.rows.findIndex((row) => row.line === line), pointer: ""} : null;
}
