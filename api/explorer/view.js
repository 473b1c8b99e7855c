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

const inputsAtFault = () => {
  const names = inputsBehind(state.pipeline.graph, state.problem.step);
  return state.model.inputs.filter(({name}) => names.includes(name));
};

// Where the error lies in a body of columns. A step's own `at` points into the pipeline's file, which is not shown.
function faultInColumns() {
  const {problem, model, pipeline} = state;
  const inputs = model.kind === "stored" && faultyStep() && pipeline ? inputsAtFault() : [];
  if (inputs.length !== 1) return problem?.at;
  return `/inputs/${escapeKey(inputs[0].name)}${problem.record === undefined ? "" : `/${problem.record}`}`;
}

// The row that the error is about, and the places in it: the one that it names, or those that its step comes from.
function findFault() {
  const fault = state.problem?.code && state.table && faultyRecord(state.problem, state.table);
  if (!fault || !state.table.rows[fault.row]) return null;
  if (!faultyStep() || !state.pipeline) return {...fault, paths: [pointerPath(fault.pointer)]};
  const inputs = inputsAtFault();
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
  const at = faultInColumns();
  for (const node of page.inputs.querySelectorAll("[data-at]")) {
    node.classList.toggle("fault", Boolean(at) && node.dataset.at === at);
  }
}

function showOutputs(onChoose) {
  const outputs = state.reply?.outputs ?? {}, tensors = Object.entries(outputs);
  const columns = state.model.row_wise && tensors.length ? outputColumns(outputs, state.model.metadata) : null;
  page.results.hidden = !state.reply;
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
  const faulty = page.graph.querySelector(`[data-step="${faultyStep()}"]`);
  if (faulty) page.graph.scrollTo(faulty.offsetLeft - page.graph.clientWidth / 3, faulty.offsetTop - page.graph.clientHeight / 3);
}

function spanOfProblem() {
  const fault = findFault(), text = page.body.value;
  try {
    if (fault) return state.table.rows[fault.row].span(fault.paths.length === 1 ? fault.paths[0] : "", fault.pointer);
    return state.problem.code ? locate(text, {...state.problem, at: faultInColumns()}) : null;
  } catch {
    return null; // the text is not JSON
  }
}

function showProblem() {
  const {problem} = state;
  page.error.hidden = !problem;
  page.madeUp.hidden = !(problem?.code === "invalid_value" && page.body.value === layOut(state.model.example));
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
  page.summary.replaceChildren(...prose(model.summary ?? model.description));
  page.details.replaceChildren(...prose(isStored ? `Version ${model.version}` : model.details));
  if (model.reference) page.details.append(" Equals: ", ...prose(model.reference));
  page.reference.replaceChildren(...[...model.inputs, ...model.args ?? []].flatMap((port) => {
    const fallback = "default" in port && `default ${oneLine(port.default)}`, from = port.from && `from ${port.from}`;
    const notes = [describe(port) || port.type, port.choices?.join(" | "), port.required && "required", from, fallback];
    const term = element("dt", port.name), meaning = element("dd");
    term.append(" ", element("span", notes.filter(Boolean).join(" · "), "more"));
    meaning.append(...prose(port.description));
    return [term, meaning];
  }));
}
