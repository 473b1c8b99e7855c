// Reads JSON as the server does (exact numbers, NaN), and finds where a JSON Pointer lies in its text.

const TOKEN = /\s*("(?:[^"\\]|\\.)*"|[{}[\],:]|[^\s{}[\],:"]+)/y;
const WORDS = new Map([["true", true], ["false", false], ["null", null]]);

// A number as it was written: a double would round 64-bit integers, and drop the point of 2.0.
class Written {
  constructor(text) { this.text = text; }
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Written);
const unescapeKey = (key) => key.replaceAll("~1", "/").replaceAll("~0", "~");
const escapeKey = (key) => key.replaceAll("~", "~0").replaceAll("/", "~1");

// Returns the value, and the [start, end] of the deepest part of `wanted` that exists. Throws on broken structure.
function readJson(text, wanted = "") {
  let position = 0, span = null;
  const next = () => {
    TOKEN.lastIndex = position;
    const token = TOKEN.exec(text)[1];
    position = TOKEN.lastIndex;
    return token;
  };
  const members = (close, read) => {
    for (let token = next(); token !== close; token = next()) {
      if (token !== ",") read(token);
    }
  };
  const value = (token, pointer) => {
    const start = position - token.length;
    let result;
    if (token === "[") {
      result = [];
      members("]", (first) => result.push(value(first, wanted && `${pointer}/${result.length}`)));
    } else if (token === "{") {
      result = Object.create(null);
      members("}", (quoted) => {
        const key = JSON.parse(quoted);
        next();
        result[key] = value(next(), wanted && `${pointer}/${escapeKey(key)}`);
      });
    } else {
      result = token[0] === '"' ? JSON.parse(token) : WORDS.has(token) ? WORDS.get(token) : new Written(token);
    }
    if (!span && pointer && `${wanted}/`.startsWith(`${pointer}/`)) span = [start, position];
    return result;
  };
  return {value: value(next(), ""), span};
}

// Where an error lies in the request's text, or null.
function locate(text, {at, line, column}) {
  if (!column) return at ? readJson(text, at).span : null;
  const lines = text.split("\n");
  const start = [...lines.slice(0, line - 1), [...lines[line - 1]].slice(0, column - 1).join("")].join("\n").length;
  return [start, start + 1];
}

// A key a line, and short values on one.
function layOut(value, indent = "", width = 64) {
  if (value instanceof Written) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const list = Array.isArray(value), [open, close] = list ? "[]" : "{}";
  const items = Object.entries(value).map(([key, item]) =>
    (list ? "" : `${JSON.stringify(key)}: `) + layOut(item, `${indent}  `, width));
  const line = open + items.join(", ") + close;
  if (indent && line.length + indent.length <= width) return line;
  return `${open}\n${items.map((item) => `${indent}  ${item}`).join(",\n")}\n${indent}${close}`;
}

const oneLine = (value) => layOut(value, " ", Infinity);
const plainText = (value) => typeof value === "string" ? value : oneLine(value);
