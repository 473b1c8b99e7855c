// Splits CSV into cells, only to show them and to point at one. The server alone decides what they mean.

// Each row is {cells, start, end, line}, and each cell {text, span}. Blank lines are left out.
function* csvRows(text, separator) {
  const cell = new RegExp(` *"([^"]*(?:""[^"]*)*)" *|[^${separator}\\r\\n]*`, "y"), lineEnd = /\r\n?|\n/g;
  for (let position = 0, line = 1; position < text.length;) {
    const row = {cells: [], start: position, line};
    do {
      cell.lastIndex = position;
      const [written, quoted] = cell.exec(text);
      row.cells.push({text: quoted?.replaceAll('""', '"') ?? written, span: [position, cell.lastIndex]});
      position = cell.lastIndex + 1;
    } while (text[position - 1] === separator);
    if (text[position - 1] === "\r" && text[position] === "\n") position++;
    row.end = position;
    line += text.slice(row.start, position).match(lineEnd)?.length ?? 0;
    if (row.cells.length > 1 || row.cells[0].text.trim()) yield row;
  }
}

// The header is the first line that names an input, and the separator the one that makes it name the most.
function findCsvHeader(text, paths) {
  const HEADER_WITHIN = 20;
  let best = null;
  for (const separator of [",", ";", "\t"]) {
    let skipped = 0;
    for (const header of csvRows(text, separator)) {
      const named = header.cells.filter((cell) => paths.some((path) => overlaps(path, columnPath(cell.text)))).length;
      if (!best || named > best.named) best = {separator, header, skipped, named};
      if (named || ++skipped === HEADER_WITHIN) break;
    }
  }
  return best;
}

function readCsv(text, paths) {
  const found = findCsvHeader(text, paths);
  if (!found) return {columns: [], rows: []};
  const rows = [...csvRows(text, found.separator)].slice(found.skipped + 1);
  const columns = found.header.cells.map((cell) => ({label: cell.text, path: columnPath(cell.text)}));
  return {
    columns,
    rows: rows.map((row) => ({
      ...row,
      cell: (column) => row.cells[column]?.text ?? "",
      span: (path) => row.cells[columns.findIndex((column) => overlaps(column.path, path))]?.span ?? [row.start, row.end],
    })),
  };
}
