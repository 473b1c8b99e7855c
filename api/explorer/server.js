// Calls to the server. Paths are relative, so that the page works under a proxy's prefix.

const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));

// `request` is {body, type}, or absent for a GET. A failure throws the server's {error, code, at}, or only {error}.
async function call(path, request) {
  const token = page.token.value.trim(), headers = {Accept: "application/json"};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (request) headers["Content-Type"] = request.type;
  let reply, text;
  try {
    reply = await fetch(path, {method: request ? "POST" : "GET", body: request?.body, headers});
    text = await reply.text();
  } catch (failure) {
    throw {error: `No reply from the server: ${failure.message}`};
  }
  if (!reply.headers.get("Content-Type")?.includes("json")) throw {error: `Status ${reply.status}, and not from tensord`};
  if (!reply.ok) throw JSON.parse(text);
  return readJson(text).value;
}

// Gives {reply} or {problem}.
const settle = (promise) => promise.then((reply) => ({reply}), (problem) => ({problem}));

// The token stays out of the clipboard.
function curlCommand(path, text, type) {
  const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  const words = ["curl", quoted(new URL(path, location.href).href)];
  if (page.token.value.trim()) words.push('-H "Authorization: Bearer $TOKEN"');
  if (type !== "application/json") words.push(`-H 'Content-Type: ${type}'`);
  return [...words, "--data-raw", quoted(text)].join(" ");
}
