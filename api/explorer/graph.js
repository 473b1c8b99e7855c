// A pipeline's inputs and steps as a graph that reads from left to right. Constants are no nodes.

const NODE = {width: 152, height: 38, columnPitch: 188, rowPitch: 52, characters: 18};

// A step's inputs are a list or an object, and may have nulls.
const namesRead = (step) => Object.values(step.inputs ?? []).filter((name) => typeof name === "string");

// A node lies one column after its last parent, in that one's row if there is room. Gives {nodes, columns, rows}.
function layOutGraph(inputNames, steps) {
  const inputs = new Set(inputNames), makers = new Map(), nodes = [], taken = new Set(), size = {columns: 1, rows: 0};
  const place = (node, column, row) => {
    while (taken.has(`${column},${row}`)) row++;
    nodes.push(Object.assign(node, {column, row}));
    for (const parent of node.parents) {
      if (parent.row === row) for (let passed = parent.column; passed < column; passed++) taken.add(`${passed},${row}`);
    }
    taken.add(`${column},${row}`);
    for (const name of node.names) makers.set(name, node);
    size.columns = Math.max(size.columns, column + 1);
    size.rows = Math.max(size.rows, row + 1);
  };
  const placeInput = (name) => {
    if (inputs.has(name) && !makers.has(name)) place({names: [name], parents: []}, 0, size.rows);
  };
  steps.forEach((step, number) => {
    namesRead(step).forEach(placeInput);
    const parents = [...new Set(namesRead(step).map((name) => makers.get(name)).filter(Boolean))];
    const last = parents.reduce((a, b) => b.column > a.column ? b : a, parents[0]);
    place({number, op: step.op, names: step.outputs, parents}, last ? last.column + 1 : 1, last ? last.row : size.rows);
  });
  inputNames.forEach(placeInput);
  return {nodes, ...size};
}

// An edge runs along its parent's row, or just below it if a node is in the way, and bends in the last gap.
function edgePath(parent, node, nodes) {
  const middle = ({row}) => row * NODE.rowPitch + NODE.height / 2, gap = NODE.columnPitch - NODE.width;
  const bend = (x, from, to) => `C${x + gap / 2},${from} ${x + gap / 2},${to} ${x + gap},${to}`;
  const start = parent.column * NODE.columnPitch + NODE.width, lastGap = node.column * NODE.columnPitch - gap;
  const isBlocked = nodes.some(({row, column}) => row === parent.row && column > parent.column && column < node.column);
  const lane = middle(parent) + (isBlocked ? NODE.rowPitch / 2 : 0);
  const leaving = isBlocked ? bend(start, middle(parent), lane) : "";
  return `M${start},${middle(parent)} ${leaving} H${lastGap} ${bend(lastGap, lane, middle(node))}`;
}

function drawEdges({nodes, columns, rows}) {
  const svg = (tag, attributes) => {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  };
  const gap = NODE.columnPitch - NODE.width;
  const picture = svg("svg", {width: columns * NODE.columnPitch - gap, height: rows * NODE.rowPitch, "aria-hidden": true});
  for (const node of nodes) {
    for (const parent of node.parents) {
      const edge = picture.appendChild(svg("path", {d: edgePath(parent, node, nodes)}));
      Object.assign(edge.dataset, {from: parent.number ?? "", to: node.number});
    }
  }
  return picture;
}

// An export's names share their starts, so a long one keeps its end.
function nodeLabel(names) {
  const text = names.join(", "), head = NODE.characters / 3;
  return text.length > NODE.characters ? `${text.slice(0, head)}…${text.slice(head + 1 - NODE.characters)}` : text;
}

function drawGraph(graph, outputNames, onChoose) {
  const canvas = element("div", "", "canvas");
  canvas.append(drawEdges(graph));
  for (const node of graph.nodes) {
    const isStep = "number" in node, box = canvas.appendChild(element(isStep ? "button" : "div", "", "node"));
    box.append(element("span", isStep ? `${node.number} ${node.op}` : "input"), element("code", nodeLabel(node.names)));
    box.title = node.names.join(", ");
    box.classList.toggle("input", !isStep);
    box.classList.toggle("output", node.names.some((name) => outputNames.includes(name)));
    const [left, top] = [node.column * NODE.columnPitch, node.row * NODE.rowPitch];
    Object.assign(box.style, {left: `${left}px`, top: `${top}px`, width: `${NODE.width}px`, height: `${NODE.height}px`});
    if (!isStep) continue;
    box.dataset.step = node.number;
    box.addEventListener("click", () => onChoose(node.number));
  }
  return canvas;
}

function markGraph(container, chosen, faulty) {
  for (const box of container.querySelectorAll("[data-step]")) {
    box.setAttribute("aria-pressed", box.dataset.step === String(chosen));
    box.classList.toggle("fault", box.dataset.step === String(faulty));
  }
  for (const edge of container.querySelectorAll("path")) {
    edge.classList.toggle("chosen", [edge.dataset.from, edge.dataset.to].includes(String(chosen)));
  }
}

// The names of the inputs that a step's values come from.
function inputsBehind(graph, number) {
  const reached = new Set(graph.nodes.filter((node) => node.number === number));
  for (const node of reached) node.parents.forEach((parent) => reached.add(parent));
  return [...reached].filter((node) => !("number" in node)).map((node) => node.names[0]);
}
