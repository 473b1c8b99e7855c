// What the page does when it is used.

const models = new Map(); // by path
let opened = null; // a file: its `body` is sent for as long as the text area has its `text`
let sent = null; // the last request, so that a step's values belong to the outputs above them
let latestRun = 0, latestStep = 0; // replies to earlier ones are dropped

function currentRequest() {
  const text = page.body.value, type = state.model.kind === "stored" ? mediaTypeOf(text) : "application/json";
  const isFile = opened?.text === text;
  page.notice.hidden = !(isFile && opened.notice);
  page.notice.textContent = opened?.notice ?? "";
  return {text, type, body: isFile ? opened.body : text};
}

async function chooseStep(number) {
  const step = state.pipeline?.steps[number], mine = ++latestStep;
  state.step = step ? number : null;
  markGraph(page.graph, state.step, faultyStep());
  if (!step) return page.step.replaceChildren(element("p", "Choose a step to see its values.", "more"));
  const outcome = await settle(fetchValues(state.model, sent, number, state.row));
  if (mine === latestStep) page.step.replaceChildren(...drawStep(step, number, outcome));
}

function chooseRow(row) {
  const holder = [page.inputs, page.outputs].find((table) => table.contains(document.activeElement));
  page.row.value = state.row = row;
  showInputs(chooseRow);
  showOutputs(chooseRow);
  holder?.querySelector(".chosen button")?.focus({preventScroll: true});
  chooseStep(state.step);
}

async function run() {
  if (!state.model) return load();
  const {model} = state, request = currentRequest(), mine = ++latestRun, started = performance.now();
  const {reply, problem} = await settle(call(model.path, request)), elapsed = performance.now() - started;
  const pipeline = model.kind === "operator" ? null : await fetchSteps(model, request.text);
  if (mine !== latestRun) return;
  if (pipeline) pipeline.graph = layOutGraph(pipeline.inputs, pipeline.steps);
  Object.assign(state, {reply, problem, pipeline});
  sent = request;
  showGraph(chooseStep);
  showInputs(chooseRow);
  chooseRow(findFault()?.row ?? (state.row < state.table?.rows.length ? state.row : 0));
  showProblem();
  page.status.textContent = reply ? `Done in ${Math.round(elapsed)} ms` : "";
}

function chooseModel() {
  const model = models.get(page.model.value);
  if (!model) return;
  Object.assign(state, {model, row: 0, step: null});
  history.replaceState(null, "", model.hash);
  showModel();
  page.body.value = layOut(model.example);
  page.filter.value = "";
  page.curl.hidden = true;
  run();
}

function listModels(label, listed) {
  const group = Object.assign(element("optgroup"), {label});
  for (const model of listed) {
    models.set(model.path, model);
    group.append(new Option(model.name, model.path, false, model.hash === location.hash));
  }
  if (listed.length) page.model.append(group);
}

function report(problem) {
  state.problem = problem;
  showProblem();
}

async function load() {
  const {reply, problem} = await settle(Promise.all([call("v1/pipelines"), call("v1/ops")]));
  if (problem) return report(problem);
  const [{pipelines}, {ops}] = reply, isShadowed = (op) => pipelines.some(({name}) => name === op.name);
  const stored = pipelines.map((about) => ({...about, kind: "stored", path: `v1/pipelines/${about.name}`, hash: `#${about.name}`}));
  page.model.replaceChildren();
  listModels("Pipelines", [...stored, INLINE]);
  listModels("Operators", ops.map((op) => (
    {...op, kind: "operator", path: `v1/ops/${op.name}`, hash: `#${isShadowed(op) ? "ops/" : ""}${op.name}`})));
  chooseModel();
}

async function takeFile(file) {
  if (!file || !state.model) return;
  const {reply, problem} = await settle(openFile(file, state.model.inputs));
  page.file.value = "";
  if (problem) return report(problem);
  page.body.value = reply.text;
  opened = {...reply, text: page.body.value}; // which has lost its carriage returns
  state.row = 0;
  run();
}

function copyAsCurl() {
  const {text, type} = currentRequest();
  page.curl.textContent = curlCommand(state.model.path, text, type);
  page.curl.hidden = false;
  getSelection().selectAllChildren(page.curl);
  // navigator.clipboard does not exist on plain HTTP, which is how a server is often reached.
  page.status.textContent = document.execCommand("copy") ? "Copied" : "Selected; copy it";
}

page.model.addEventListener("change", chooseModel);
page.reset.addEventListener("click", chooseModel);
page.run.addEventListener("click", run);
page.copy.addEventListener("click", copyAsCurl);
page.token.addEventListener("change", run);
page.open.addEventListener("click", () => page.file.click());
page.file.addEventListener("change", () => takeFile(page.file.files[0]));
page.filter.addEventListener("input", () => showOutputs(chooseRow));
page.row.addEventListener("input", () => page.row.value && page.row.validity.valid && chooseRow(page.row.valueAsNumber));
page.body.addEventListener("input", () => {
  state.problem = null; // its place is in the text as it was
  if (state.model) showInputs(chooseRow);
});
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") takeFile(event.dataTransfer.files[0]);
  });
}
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
});
load();
