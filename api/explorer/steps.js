// A pipeline's steps, and the values of one. The server has a stored pipeline; an inline one is in the body.

const INLINE = {
  kind: "inline", name: "Inline pipeline", path: "v1/run", hash: "#run/inline", inputs: [],
  summary: "Steps that come with the request. Edit them, and run.",
  details: "The body has named inputs, steps that run in order, and the names to return.",
  example: {
    inputs: {lines: ["3 1 4", "1 5"]},
    steps: [
      {op: "Tokenize", inputs: ["lines"], outputs: ["words"]},
      {op: "ParseNumber", inputs: ["words"], outputs: ["numbers"]},
      {op: "SequencePool", inputs: ["numbers"], args: {mode: "sum"}, outputs: ["total"]},
    ],
    outputs: ["numbers", "total"],
  },
};

// Gives {inputs, steps, outputs}, where the first and the last are names; or null if there are no steps to draw.
async function fetchSteps(model, text) {
  const names = (ports) => ports.map(({name}) => name);
  try {
    if (model.kind === "stored") {
      const {steps} = await call(`${model.path}/steps`);
      return {inputs: names(model.inputs), steps, outputs: model.outputs.map(({name, value}) => value ?? name)};
    }
    const {inputs, steps, outputs} = readJson(text).value;
    const isSound = steps.every((step) => Array.isArray(step.outputs)) && outputs instanceof Object;
    return isSound ? {inputs: Object.keys(inputs ?? {}), steps, outputs: Object.values(outputs)} : null;
  } catch {
    return null; // the run says why
  }
}

// Gives what the route of a stored pipeline's values does. An inline pipeline is cut short, to return them.
async function fetchValues(model, request, number, row) {
  if (model.kind === "stored") return call(`${model.path}/values?step=${number}&row=${row}`, request);
  const body = readJson(request.text).value, step = body.steps[number];
  const wanted = {inputs: body.inputs, steps: body.steps.slice(0, number + 1), outputs: [...new Set([...namesRead(step), ...step.outputs])]};
  const {outputs} = await call(model.path, {body: layOut(wanted), type: "application/json"});
  const rowCount = Math.max(...step.outputs.map((name) => sizesOf(outputs[name].shape)[0] ?? 0));
  const values = Object.entries(outputs).map(([name, tensor]) => {
    const hasRow = row < rowCount && sizesOf(tensor.shape)[0] === rowCount;
    const chosen = {rows: tensor.shape[0], row: new Written(String(row)), tensor: {...tensor, data: tensor.data.slice?.(row, row + 1)}};
    return {name, tensor, ...hasRow && chosen};
  });
  return {values, hidden: []};
}

function drawValue({name, rows, row, tensor}) {
  const shape = rows ? [rows, ...tensor.shape.slice(1)] : tensor.shape, about = describe({dtype: tensor.dtype, shape});
  if (row) return drawTensor(name, `${about}, row ${row.text}`, tensor.data[0], STEP_WINDOW);
  const isCut = rows && Number(rows.text) > tensor.data.length;
  return drawTensor(name, isCut ? `${about}, the first ${tensor.data.length}` : about, tensor.data, STEP_WINDOW);
}

function drawStep(step, number, {reply, problem}) {
  const parts = [element("h3", `Step ${number}: ${step.op}`)];
  if (isObject(step.args) && Object.keys(step.args).length) parts[0].append(" ", element("code", shorten(oneLine(step.args), 300)));
  if (problem) return [...parts, element("p", problem.error ?? String(problem), "fault")];
  for (const [title, gives] of [["Gives", true], ["Reads", false]]) { // what a model reads can fill several screens
    const belongs = (name) => step.outputs.includes(name) === gives, group = element("div", "", gives ? "tensors made" : "tensors");
    group.append(...reply.values.filter(({name}) => belongs(name)).map(drawValue));
    group.append(...reply.hidden.filter(belongs).map((name) => drawTensor(name, "hidden")));
    if (group.children.length) parts.push(element("h4", title), group);
  }
  if (reply.hidden.length) {
    parts.push(element("p", "Constants, and what is computed from them, are hidden unless the server has --reveal-constants.", "more"));
  } else if (!reply.values.length) {
    parts.push(element("p", "This step reads only constants, so it ran once, when the pipeline was loaded.", "more"));
  }
  return parts;
}
