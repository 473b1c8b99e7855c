// Tables with a row for each record: of the records themselves, and of their features and predictions.

const TABLE_WINDOW = {rows: 100, columns: 200, characters: 60};

// Numbers stay on the right. Text and lists go left, where the start of a wide column is in view with its heading.
function alignColumn(heading) {
  const cells = [...heading.closest("table").tBodies[0].rows].map((row) => row.cells[heading.cellIndex]);
  if (cells.some(({textContent}) => textContent && !isNaN(textContent))) return;
  for (const cell of [heading, ...cells]) cell.classList.add("text");
}

// `columns` are {label, cell(row)}. `marks` has the chosen `row`, and for an error `faults`: the columns to point at.
function drawTable(columns, rowCount, marks, onChoose) {
  const shown = columns.slice(0, TABLE_WINDOW.columns), table = element("table", "", "records");
  const first = marks.row < rowCount ? marks.row - marks.row % TABLE_WINDOW.rows : 0;
  const end = Math.min(rowCount, first + TABLE_WINDOW.rows);
  const headings = shown.map(({label}) => element("th", shorten(label, TABLE_WINDOW.characters)));
  table.createTHead().insertRow().append(element("th"), ...headings);
  const body = table.createTBody();
  for (let i = first; i < end; i++) {
    const row = body.insertRow(), isChosen = i === marks.row;
    row.className = !isChosen ? "" : marks.faults?.length === 0 ? "chosen fault" : "chosen";
    row.appendChild(element("th")).append(element("button", i));
    for (const column of shown) {
      const text = column.cell(i), isFault = isChosen && marks.faults?.includes(column);
      row.append(element("td", shorten(text, TABLE_WINDOW.characters), isFault ? "fault" : /^0(\.0)?$/.test(text) ? "zero" : ""));
    }
    row.addEventListener("click", () => onChoose(i));
  }
  headings.forEach(alignColumn);
  const figure = element("figure", "", "table"), notes = [];
  figure.appendChild(element("div", "", "scroller")).append(table);
  if (end - first < rowCount) notes.push(`Rows ${first} to ${end - 1} of ${rowCount}; choose another row below.`);
  if (shown.length < columns.length) notes.push(`The first ${shown.length} of ${columns.length} columns.`);
  if (notes.length) figure.append(element("figcaption", notes.join(" ")));
  return figure;
}

// Brings the fault, or else the chosen row, into its table's view without moving the page.
function revealMarks(container) {
  const scroller = container.querySelector(".scroller"), cell = scroller?.querySelector("td.fault, .chosen th");
  if (!cell) return;
  const box = scroller.getBoundingClientRect(), place = cell.getBoundingClientRect();
  if (place.bottom > box.bottom || place.top < box.top) scroller.scrollTop += place.top - box.top - box.height / 2;
  if (place.right > box.right) scroller.scrollLeft += place.left - box.left - box.width / 3;
}

const namesIn = (list) => Array.isArray(list) ? list.map(plainText) : [];

// The features that any of the rows has.
function sparseColumns(indices, values, names) {
  const listed = (row) => new Map([indices.data[row]].flat().map((index, i) => [Number(index.text), values.data[row][i]]));
  const rows = indices.data.map((_, row) => listed(row)), used = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  return used.sort((a, b) => a - b).map((index) => ({
    label: names[index] ?? `features[${index}]`,
    cell: (row) => rows[row].has(index) ? oneLine(rows[row].get(index)) : "0",
  }));
}

// The classes that an output's columns stand for. There are none where they are pairs of classes, or several targets.
function classesOf(name, metadata) {
  const isByClass = name === "predict_proba" || (name === "decision_function" && metadata?.decision_function_shape !== "ovo");
  return isByClass && !metadata?.classes?.some?.(Array.isArray) ? namesIn(metadata?.classes) : [];
}

function denseColumns(name, {shape, data}, metadata) {
  const [, width, ...deeper] = sizesOf(shape), features = namesIn(metadata?.feature_names);
  const classes = classesOf(name, metadata);
  const labelOf = (i) => name === "features" && width === features.length ? features[i] : `${name}[${width === classes.length ? classes[i] : i}]`;
  if (width > 0 && !deeper.length) return Array.from({length: width}, (_, i) => ({label: labelOf(i), cell: (row) => oneLine(data[row][i])}));
  const isForSecondClass = width === undefined && classes.length === 2; // of two classes, only the second has a score
  return [{label: isForSecondClass ? `${name}[${classes[1]}]` : name, cell: (row) => oneLine(data[row])}];
}

// An export names its features and classes in the metadata. The features are the columns of `features`, or the `indices`
// of sparse rows, and are numbered where the server hides their names. They come last, since they may be thousands.
function outputColumns(outputs, metadata) {
  const {indices, values, ...others} = outputs, names = namesIn(metadata?.feature_names);
  const isSparse = (names.length || metadata?.n_features) && indices && values;
  const dense = Object.entries(isSparse ? others : outputs).sort(([a], [b]) => (a === "features") - (b === "features"));
  const columns = dense.flatMap(([name, tensor]) => denseColumns(name, tensor, metadata));
  return isSparse ? columns.concat(sparseColumns(indices, values, names)) : columns;
}
