// A place in a record, spelt as a CSV column would be. The server matches names as loosely.
const columnPath = (name) => name.trim().toLowerCase();
const pointerPath = (pointer) => columnPath(pointer.split("/").slice(1).map(unescapeKey).join("."));
const inputPath = (input) => input.from ? pointerPath(input.from) : columnPath(input.name);
const overlaps = (a, b) => Boolean(a && b) && (`${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`));
