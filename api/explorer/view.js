// What the page shows, drawn from one state.

const state = {
  model: null,
  table: null, // of the body's records
  reply: null,
  problem: null,
  pipeline: null, // its steps, with their graph
  row: 0,
  step: null,
};

const faultyStep = () => state.problem?.step?.toString();

// The row that the error is about, and the places in it: the one that it names, or those that its step comes from.
function findFault() {
  const fault = state.problem?.code && state.table && faultyRecord(state.problem, state.table);
  if (!fault || !state.table.rows[fault.row]) return null;
  if (!faultyStep() || !state.pipeline) return {...fault, paths: [pointerPath(fault.pointer)]};
  const names = inputsBehind(state.pipeline.graph, Number(faultyStep()));
  const inputs = state.model.inputs.filter(({name}) => names.includes(name));
  const pointer = inputs.length === 1 ? inputs[0].from?.split("/*")[0] ?? `/${inputs[0].name}` : "";
  return {row: fault.row, pointer, paths: inputs.map(inputPath)};
}

function showRecords(onChoose) {
  const {table, row} = state, fault = findFault();
  const columns = table.columns.map((column, i) => ({...column, cell: (record) => table.rows[record].cell(i)}));
  const isFaulty = (column) => fault.paths.some((path) => overlaps(path, column.path));
  const faults = fault?.row === row ? columns.filter(isFaulty) : undefined;
  page.inputs.replaceChildren(drawTable(columns, table.rows.length, {row, faults}, onChoose));
  revealMarks(page.inputs);
}

function showInputs(onChoose) {
  const text = page.body.value;
  state.table = null;
  try {
    if (state.model.kind === "stored") state.table = readRecords(text, state.model.inputs);
    if (state.table) return showRecords(onChoose);
    page.inputs.replaceChildren(...drawInputs(readJson(text).value));
  } catch {
    page.inputs.replaceChildren(element("span", "Not valid JSON yet; run it to see why.", "more"));
  }
  for (const node of page.inputs.querySelectorAll("[data-at]")) {
    node.classList.toggle("fault", Boolean(state.problem?.at) && node.dataset.at === state.problem.at);
  }
}

function showOutputs(onChoose) {
  const outputs = state.reply?.outputs ?? {}, tensors = Object.entries(outputs);
  const columns = state.model.row_wise && tensors.length ? outputColumns(outputs, state.model.metadata) : null;
  page.filter.hidden = !(columns?.length > WINDOW.columns);
  if (!columns) return page.outputs.replaceChildren(...tensors.map(([name, tensor]) => drawTensor(name, describe(tensor), tensor.data)));
  const wanted = page.filter.hidden ? "" : page.filter.value.trim().toLowerCase();
  const matching = columns.filter(({label}) => label.toLowerCase().includes(wanted));
  const scrolled = page.outputs.querySelector(".scroller")?.scrollLeft ?? 0;
  page.outputs.replaceChildren(drawTable(matching, tensors[0][1].data.length, {row: state.row}, onChoose));
  revealMarks(page.outputs);
  page.outputs.querySelector(".scroller").scrollLeft = scrolled;
}

function showGraph(onChoose) {
  const {pipeline} = state;
  page.steps.hidden = !pipeline?.steps.length;
  if (pipeline) page.graph.replaceChildren(drawGraph(pipeline.graph, pipeline.outputs, onChoose));
}

function spanOfProblem() {
  const fault = findFault(), text = page.body.value;
  try {
    if (fault) return state.table.rows[fault.row].span(fault.paths.length === 1 ? fault.paths[0] : "", fault.pointer);
    return state.problem.code ? locate(text, state.problem) : null;
  } catch {
    return null; // the text is not JSON
  }
}

function showProblem() {
  const {problem} = state;
  page.error.hidden = !problem;
  page.body.removeAttribute("aria-invalid");
  if (!problem) return;
  page.error.replaceChildren(problem.error ?? String(problem));
  if (problem.at) page.error.append(" ", element("code", `at ${problem.at}`));
  if (problem.code === "unauthorized") return page.token.focus();
  const span = spanOfProblem();
  if (!span) return;
  page.body.setAttribute("aria-invalid", "true");
  page.body.setSelectionRange(span[0], span[0]); // focus scrolls to a caret, but not to a selection
  page.body.blur();
  page.body.focus();
  page.body.setSelectionRange(...span);
}

function showModel() {
  const {model} = state, isStored = model.kind === "stored";
  page.main.className = model.kind === "operator" ? "" : "pipeline";
  page.hint.hidden = !isStored;
  page.summary.textContent = model.summary ?? model.description;
  page.details.textContent = isStored ? `Version ${model.version}` : model.details;
  if (model.reference) page.details.append(` Equals: ${model.reference}`);
  page.reference.replaceChildren(...[...model.inputs, ...model.args ?? []].flatMap((port) => {
    const fallback = "default" in port && `default ${oneLine(port.default)}`, from = port.from && `from ${port.from}`;
    const notes = [describe(port) || port.type, port.choices?.join(" | "), port.required && "required", from, fallback];
    return [element("dt", port.name), element("dd", [port.description, ...notes].filter(Boolean).join(" · "))];
  }));
}
