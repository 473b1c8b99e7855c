// Tensors drawn as grids. Text reaches the page only through textContent.

const WINDOW = {rows: 12, columns: 10, characters: 32}, STEP_WINDOW = {rows: 12, columns: 200, characters: 200};

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

// The nodes of a text that has code in backticks.
const prose = (text) => (text ?? "").split(/`([^`]+)`/).map((part, i) => i % 2 ? element("code", part) : part);

function shorten(text, most) {
  const characters = [...text.slice(0, 2 * most + 1)];
  return characters.length > most ? characters.slice(0, most).join("") + "…" : text;
}

// Each innermost list, with the indices that lead to it.
function* rowsOf(data, path = []) {
  if (!data.some(Array.isArray)) yield {path, items: data};
  else for (const [i, item] of data.entries()) yield* rowsOf(Array.isArray(item) ? item : [item], [...path, i]);
}

function drawRow({path, items}, limits, pointerOf) {
  const row = element("tr");
  if (path.length) row.append(element("th", path.join(",")));
  items.slice(0, limits.columns).forEach((value, i) => {
    const cell = row.appendChild(element("td", shorten(oneLine(value), limits.characters)));
    cell.dataset.at = pointerOf([...path, i]);
  });
  if (items.length > limits.columns) row.append(element("td", `… ${items.length - limits.columns} more`, "more"));
  if (!items.length) row.append(element("td", "empty", "more"));
  return row;
}

// With no `data`, only the caption. `pointerOf` turns indices into the JSON Pointer that an error would give for them.
function drawTensor(name, about, data, limits = WINDOW, pointerOf = () => "") {
  const figure = element("figure");
  figure.appendChild(element("figcaption")).append(element("b", name), ` ${about}`);
  if (data === undefined) return figure;
  const table = figure.appendChild(element("table"));
  let count = 0;
  for (const row of rowsOf(Array.isArray(data) ? data : [data])) {
    if (count++ < limits.rows) table.append(drawRow(row, limits, Array.isArray(data) ? pointerOf : () => pointerOf([])));
  }
  if (count > limits.rows) figure.append(element("div", `… ${count - limits.rows} more rows`, "more"));
  return figure;
}

const sizesOf = (list) => Array.isArray(list) ? list.map((size) => Number(size?.text)) : null;
const describe = ({dtype, shape}) => [dtype, shape && `[${sizesOf(shape)}]`].filter(Boolean).join(" ");

// Flat data is cut into the sequences or rows that the tensor's other keys give.
function nested({data, shape, lengths, offsets}) {
  if (!Array.isArray(data) || data.some(Array.isArray)) return data;
  const sizes = sizesOf(shape) ?? [], width = sizes.slice(1).reduce((a, b) => a * b, 1);
  let ends = sizesOf(offsets)?.slice(1), total = 0;
  ends ??= sizesOf(lengths)?.map((length) => total += length);
  if (!ends && sizes.length > 1 && width > 0) ends = Array.from({length: data.length / width}, (_, i) => i + 1);
  return ends?.map((end, i) => data.slice((ends[i - 1] ?? 0) * width, end * width)) ?? data;
}

function drawInput(name, tensor) {
  const at = `/inputs/${escapeKey(name)}`, typed = isObject(tensor);
  const data = typed ? nested(tensor) ?? [] : tensor;
  const pointerOf = (path) => typed && data !== tensor.data ? "" : [at, ...typed ? ["data"] : [], ...path].join("/");
  const figure = drawTensor(name, typed ? describe(tensor) : "", data, WINDOW, pointerOf);
  figure.dataset.at = at;
  return figure;
}

function drawInputs(request) {
  const inputs = isObject(request?.inputs) || Array.isArray(request?.inputs) ? request.inputs : {};
  return Object.entries(inputs).map(([name, tensor]) => drawInput(name, tensor));
}
