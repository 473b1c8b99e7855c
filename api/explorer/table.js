// Tables with a row for each record: of the records themselves, and of their features.

const TABLE_WINDOW = {rows: 100, columns: 200, characters: 60};

// `columns` are {label, cell(row)}. `marks` has the chosen `row`, and for an error `faults`: the columns to point at.
function drawTable(columns, rowCount, marks, onChoose) {
  const shown = columns.slice(0, TABLE_WINDOW.columns), table = element("table", "", "records");
  const first = marks.row < rowCount ? marks.row - marks.row % TABLE_WINDOW.rows : 0;
  const end = Math.min(rowCount, first + TABLE_WINDOW.rows);
  const headings = ["", ...shown.map(({label}) => label)].map((label) => element("th", shorten(label, TABLE_WINDOW.characters)));
  table.createTHead().insertRow().append(...headings);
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

// An export names its features in the metadata. They are the columns of `features`, or the `indices` of sparse rows.
// Where the server hides those names, the features are numbered.
function featureColumns(outputs, metadata) {
  const names = Array.isArray(metadata?.feature_names) ? metadata.feature_names.map(plainText) : [];
  const {indices, values} = outputs;
  if ((names.length || metadata?.n_features) && indices && values && Object.keys(outputs).length === 2) {
    const listed = (row) => new Map([indices.data[row]].flat().map((index, i) => [Number(index.text), values.data[row][i]]));
    const rows = indices.data.map((_, row) => listed(row)), used = [...new Set(rows.flatMap((row) => [...row.keys()]))];
    return used.sort((a, b) => a - b).map((index) => ({
      label: names[index] ?? `features[${index}]`,
      cell: (row) => rows[row].has(index) ? oneLine(rows[row].get(index)) : "0",
    }));
  }
  return Object.entries(outputs).flatMap(([name, {shape, data}]) => {
    const [, width, ...deeper] = sizesOf(shape), isNamed = name === "features" && width === names.length;
    if (!(width > 0) || deeper.length) return [{label: name, cell: (row) => oneLine(data[row])}];
    return Array.from({length: width}, (_, i) => ({
      label: isNamed ? names[i] : `${name}[${i}]`,
      cell: (row) => oneLine(data[row][i]),
    }));
  });
}
