// The server's page: sends the form to /translate and /explain, and shows both responses.
"use strict";

const getElement = (id) => document.getElementById(id);

// Shows one item for each of `lines` in the list `listId`. The section of an empty list is hidden.
function renderList(listId, lines) {
  const list = getElement(listId);
  const items = lines.map((line) => {
    const item = document.createElement("li");
    item.textContent = line;
    return item;
  });
  list.replaceChildren(...items);
  list.closest("section")?.toggleAttribute("hidden", !lines.length);
}

async function loadLanguagePairs() {
  const response = await fetch("languages");
  for (const { code, targets } of await response.json()) {
    for (const target of targets) {
      getElement("language-pair").add(new Option(`${code} → ${target}`, `${code} ${target}`));
    }
  }
}

async function postForm(path, body) {
  const response = await fetch(path, { method: "POST", body });
  return response.json();
}

// Returns the lines that describe `result`, a response of /translate.
function buildNotes(result) {
  if (result.error) return [result.error];
  if (result.origin === "failed") return ["The engine returned no translation."];
  const matchSuffix = result.match ? `, ${result.match}% match` : "";
  return [
    `Origin: ${result.origin}${matchSuffix}`,
    ...result.termsUsed.map((term) => `Term: ${term}`),
    ...result.faults.map((issue) => `Check: ${issue}`),
  ];
}

async function handleSubmit(event) {
  event.preventDefault();
  const [sourceLanguage, targetLanguage] = getElement("language-pair").value.split(" ");
  const body = new URLSearchParams({
    q: getElement("source-text").value,
    source: sourceLanguage,
    target: targetLanguage,
    api_key: getElement("api-key").value,
  });
  const [result, explanation] = await Promise.all([postForm("translate", body), postForm("explain", body)]);
  const { mwes = [], nearest: nearestMatches = [] } = explanation;
  getElement("translation").textContent = result.translatedText ?? "";
  renderList("notes", buildNotes(result));
  renderList("mwes", mwes.map(({ source, target }) => `${source} → ${target}`));
  renderList("nearest-matches", nearestMatches.map(({ match, source, target }) => `${match}%: ${source}\n${target}`));
}

loadLanguagePairs();
document.querySelector("form").addEventListener("submit", handleSubmit);
