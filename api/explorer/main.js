// The page's behaviour. Paths are relative, so that it works under a proxy's prefix.

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));
const models = new Map(); // by path
let latest = 0; // replies to earlier runs are dropped

async function call(path, body) {
  const token = page.token.value.trim();
  const headers = {Accept: "application/json", ...token && {Authorization: `Bearer ${token}`}};
  let reply, text;
  try {
    reply = await fetch(path, {method: body === undefined ? "GET" : "POST", body, headers});
    text = await reply.text();
  } catch (failure) {
    throw {error: `No reply from the server: ${failure.message}`};
  }
  if (!reply.headers.get("Content-Type")?.includes("json")) throw {error: `Status ${reply.status}, and not from tensord`};
  if (!reply.ok) throw JSON.parse(text);
  return readJson(text).value;
}

function clearError() {
  page.error.hidden = true;
  page.body.removeAttribute("aria-invalid");
}

function showError(problem) {
  page.error.replaceChildren(problem.error ?? String(problem));
  if (problem.at) page.error.append(" ", element("code", `at ${problem.at}`));
  page.error.hidden = false;
  if (problem.code === "unauthorized") return page.token.focus();
  for (const node of page.inputs.querySelectorAll("[data-at]")) {
    node.classList.toggle("fault", Boolean(problem.at) && node.dataset.at === problem.at);
  }
  const span = problem.code && locate(page.body.value, problem);
  if (!span) return;
  page.body.setAttribute("aria-invalid", "true");
  page.body.focus();
  page.body.setSelectionRange(...span);
}

function showInputs() {
  try {
    page.inputs.replaceChildren(...drawInputs(readJson(page.body.value).value));
  } catch {
    page.inputs.replaceChildren(element("span", "Not valid JSON yet; run it to see why.", "more"));
  }
}

async function run() {
  if (!models.size) return load();
  const mine = ++latest, started = performance.now();
  const outcome = await call(page.model.value, page.body.value).then((reply) => ({reply}), (problem) => ({problem}));
  if (mine !== latest) return;
  clearError();
  showInputs();
  page.status.textContent = outcome.reply ? `Done in ${Math.round(performance.now() - started)} ms` : "";
  page.outputs.replaceChildren(...Object.entries(outcome.reply?.outputs ?? {}).map(
    ([name, tensor]) => drawTensor(name, describe(tensor), tensor.data)));
  if (outcome.problem) showError(outcome.problem);
}

function choose() {
  const model = models.get(page.model.value);
  if (!model) return;
  history.replaceState(null, "", model.hash);
  page.summary.textContent = model.summary ?? model.description;
  page.details.textContent = model.reference ? `${model.details} Equals: ${model.reference}` : `Version ${model.version}`;
  page.reference.replaceChildren(...[...model.inputs, ...model.args ?? []].flatMap((port) => {
    const fallback = "default" in port && `default ${layOut(port.default, " ")}`;
    const notes = [describe(port) || port.type, port.choices?.join(" | "), port.required && "required", fallback];
    return [element("dt", port.name), element("dd", [port.description, ...notes].filter(Boolean).join(" · "))];
  }));
  page.body.value = layOut(model.example);
  page.curl.hidden = true;
  run();
}

async function load() {
  try {
    const [{pipelines}, {ops}] = await Promise.all([call("v1/pipelines"), call("v1/ops")]);
    page.model.replaceChildren();
    for (const [label, path, listed] of [["Pipelines", "v1/pipelines", pipelines], ["Operators", "v1/ops", ops]]) {
      if (!listed.length) continue;
      const group = page.model.appendChild(Object.assign(element("optgroup"), {label}));
      for (const model of listed) {
        const shadowed = listed === ops && pipelines.some(({name}) => name === model.name);
        model.hash = `#${shadowed ? "ops/" : ""}${model.name}`;
        models.set(`${path}/${model.name}`, model);
        group.append(new Option(model.name, `${path}/${model.name}`, false, model.hash === location.hash));
      }
    }
    choose();
  } catch (problem) {
    showError(problem);
  }
}

// The token stays out of the clipboard.
function copyAsCurl() {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  const header = page.token.value.trim() ? ' -H "Authorization: Bearer $TOKEN"' : "";
  const url = new URL(page.model.value, location.href).href;
  page.curl.textContent = `curl ${quoted(url)}${header} --data-raw ${quoted(page.body.value)}`;
  page.curl.hidden = false;
  getSelection().selectAllChildren(page.curl);
  // navigator.clipboard does not exist on plain HTTP, which is how a server is often reached.
  page.status.textContent = document.execCommand("copy") ? "Copied" : "Selected; copy it";
}

page.model.addEventListener("change", choose);
page.reset.addEventListener("click", choose);
page.run.addEventListener("click", run);
page.copy.addEventListener("click", copyAsCurl);
page.token.addEventListener("change", run);
page.body.addEventListener("input", showInputs);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
});
load();
