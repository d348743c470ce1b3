// The filterable lists of report.html: test sentences, reference MWEs and dictionary entries.
// sentence_data.py builds the data. User text is only ever inserted as text nodes.

// Two texts with more tokens in total are not compared, since that takes quadratic time.
const MAX_DIFF_TOKENS = 400;
const INITIAL_CARD_COUNT = 25;
const INITIAL_ROW_COUNT = 50;
// Indexed by grade: missing, in another inflection, exact.
const MWE_GRADE_SYMBOLS = "✗≈✓";
const DICTIONARY_COLUMNS = ["source", "target", "score", "count", "class"];

const getElement = (id) => document.getElementById(id);

const reportData = await decompressJson(getElement("data").textContent);
const systemNames = reportData.sets[0].systems;
const testSets = reportData.sets.map(parseTestSet);

// Data

function decompressJson(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// Returns the sentences and the reference MWEs of `testSet`. Each sentence also lists its MWEs.
function parseTestSet(testSet) {
  const sentences = testSet.sentences.map((record, index) => ({
    testSetName: testSet.name,
    lineNumber: index + 1,
    source: record.source,
    reference: record.reference,
    translations: record.texts,
    failuresByTranslation: record.flags,
    translationIndexBySystem: record.picks,
    bleuBySystem: record.bleus,
    phrasesBySystem: record.phrases,
    bleuDeviation: record.deviation,
    mwes: [],
  }));
  const mwes = testSet.mwes.map(parseMweRow);
  for (const mwe of mwes) sentences[mwe.sentenceIndex].mwes.push(mwe);
  return { sentences, mwes };
}

// `grades` has one digit for each system.
function parseMweRow([sentenceIndex, source, target, mweClass, grades]) {
  return { sentenceIndex, source, target, mweClass, grades };
}

// Only the first rows have examples, and the rows of a format 1 run have no class.
function parseDictionaryRow([source, target, score, count, mweClass, sourceExample, targetExample]) {
  return { source, target, score, count, mweClass, sourceExample, targetExample };
}

// Elements and lists

function createElement(tagName, className, ...children) {
  const element = document.createElement(tagName);
  element.className = className;
  element.append(...children);
  return element;
}

function createTableRow(cellTagName, values) {
  const cells = values.map((value) => createElement(cellTagName, typeof value === "number" ? "" : "text", value));
  return createElement("tr", "", ...cells);
}

function createTable(columnNames, rows) {
  const header = createElement("thead", "", createTableRow("th", columnNames));
  const body = createElement("tbody", "", ...rows.map((row) => createTableRow("td", row)));
  return createElement("table", "", header, body);
}

// Search ignores case, accents and the type of apostrophe.
function normalizeForSearch(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[’‘`´]/g, "'").toLowerCase();
}

// Connects the list `listId` to its search box, its item count and its "Show more" button.
// `selectItems` returns the items that pass the controls in `controlIds`, in display order.
// `totalLabel` describes all items, and `renderItems` returns the elements for the visible ones.
function initializeList({ listId, initialLimit, controlIds, totalLabel, selectItems, getSearchText, renderItems }) {
  const searchBox = getElement(`${listId}-filter`);
  const moreButton = getElement(`${listId}-more`);
  const searchTextByItem = new Map();
  let limit = initialLimit;

  function matchesQuery(item, query) {
    if (!searchTextByItem.has(item)) searchTextByItem.set(item, normalizeForSearch(getSearchText(item)));
    return searchTextByItem.get(item).includes(query);
  }

  function renderList() {
    const query = normalizeForSearch(searchBox.value.trim());
    const items = selectItems();
    const matches = query ? items.filter((item) => matchesQuery(item, query)) : items;
    const visibleItems = matches.slice(0, limit);
    getElement(`${listId}-count`).textContent = `${matches.length} of ${totalLabel}; showing ${visibleItems.length}`;
    moreButton.hidden = limit >= matches.length;
    getElement(listId).replaceChildren(...renderItems(visibleItems));
  }

  function setLimit(newLimit) {
    limit = newLimit;
    renderList();
  }

  for (const control of [searchBox, ...controlIds.map(getElement)]) {
    control.addEventListener("input", () => setLimit(initialLimit));
  }
  moreButton.addEventListener("click", () => setLimit(limit * 2));
  addEventListener("pageshow", renderList); // Back navigation may restore the controls' values.
  renderList();
}

// Highlighting of MWEs and differences

// Each token includes the whitespace before it.
const tokenizeText = (text) => text.match(/\s*(?:[\p{L}\p{M}\p{N}]+|\S)/gu) ?? [];
const normalizeToken = (token) => token.trim().toLowerCase();
const areTokensEqual = (left, right) => left.trim() === right.trim();

// Returns the indices at which `words` occur in order in `tokens`, from `startIndex` on, or null.
function findSubsequence(tokens, words, startIndex) {
  const indices = [];
  let searchIndex = startIndex;
  for (const word of words) {
    const index = tokens.indexOf(word, searchIndex);
    if (index === -1) return null;
    indices.push(index);
    searchIndex = index + 1;
  }
  return indices;
}

// Returns the token indices of the first shortest occurrence of `mweText`, which may have gaps.
function findMweIndices(normalizedTokens, mweText) {
  const words = tokenizeText(mweText).map(normalizeToken).filter((word) => !/^[-'’]$/.test(word));
  let bestIndices = [];
  let minSpanLength = Infinity;
  for (const [startIndex, token] of normalizedTokens.entries()) {
    if (token !== words[0]) continue;
    const indices = findSubsequence(normalizedTokens, words, startIndex);
    if (!indices) continue;
    const spanLength = indices.at(-1) - startIndex;
    if (spanLength < minSpanLength) {
      bestIndices = indices;
      minSpanLength = spanLength;
    }
  }
  return bestIndices;
}

// Element [i][j] is the length of the longest common subsequence of tokens[i:] and baseTokens[j:].
function computeLcsLengths(tokens, baseTokens) {
  const lengths = Array.from({ length: tokens.length + 1 }, () => new Uint16Array(baseTokens.length + 1));
  for (let i = tokens.length - 1; i >= 0; i--) {
    for (let j = baseTokens.length - 1; j >= 0; j--) {
      lengths[i][j] = areTokensEqual(tokens[i], baseTokens[j])
        ? lengths[i + 1][j + 1] + 1
        : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}

// Returns the elements of `tokens`, with insertions and deletions relative to `baseTokens`.
// A word that has only moved is neither. `renderToken` takes a tag name and an index into `tokens`.
function renderDiff(tokens, baseTokens, renderToken) {
  const lcsLengths = computeLcsLengths(tokens, baseTokens);
  const words = new Set(tokens.map(normalizeToken));
  const baseWords = new Set(baseTokens.map(normalizeToken));
  const elements = [];
  let index = 0;
  let baseIndex = 0;
  while (index < tokens.length || baseIndex < baseTokens.length) {
    const token = tokens[index];
    const baseToken = baseTokens[baseIndex];
    if (token && baseToken && areTokensEqual(token, baseToken)) {
      elements.push(renderToken("span", index));
      index++;
      baseIndex++;
    } else if (baseToken && (!token || lcsLengths[index][baseIndex + 1] >= lcsLengths[index + 1][baseIndex])) {
      if (!words.has(normalizeToken(baseToken))) elements.push(createElement("del", "", baseToken));
      baseIndex++;
    } else {
      elements.push(renderToken(baseWords.has(normalizeToken(token)) ? "span" : "ins", index));
      index++;
    }
  }
  return elements;
}

// Returns the elements of `text`, with `mweTexts` underlined and its differences from `baseText`.
function highlightText(text, mweTexts, baseText = text) {
  const tokens = tokenizeText(text);
  const baseTokens = tokenizeText(baseText);
  const normalizedTokens = tokens.map(normalizeToken);
  const mweIndices = new Set(mweTexts.flatMap((mweText) => findMweIndices(normalizedTokens, mweText)));
  const renderToken = (tagName, index) => createElement(tagName, mweIndices.has(index) ? "mwe" : "", tokens[index]);
  if (text === baseText || tokens.length + baseTokens.length > MAX_DIFF_TOKENS) {
    return tokens.map((_, index) => renderToken("span", index));
  }
  return renderDiff(tokens, baseTokens, renderToken);
}

// Sentence cards

// Returns the two selected systems, or else all systems, with the one that is selected first.
function getComparedSystemIndices() {
  const selectedIndices = [getElement("first").value, getElement("second").value].filter(Boolean).map(Number);
  const indices = selectedIndices.length === 2 ? selectedIndices : [...selectedIndices, ...systemNames.keys()];
  return [...new Set(indices)];
}

// Returns the sample standard deviation of BLEU over `systemIndices`: all systems, or at most two.
function computeBleuDeviation(sentence, systemIndices) {
  if (systemIndices.length === systemNames.length) return sentence.bleuDeviation;
  const difference = sentence.bleuBySystem[systemIndices[0]] - sentence.bleuBySystem[systemIndices.at(-1)];
  return Math.abs(difference) / Math.SQRT2;
}

function isSoleWinner({ bleuBySystem }, winnerIndex, systemIndices) {
  return systemIndices.every((index) => index === winnerIndex || bleuBySystem[index] < bleuBySystem[winnerIndex]);
}

function createCardRow(label, ...children) {
  const content = createElement("div", "", ...children);
  content.dir = "auto";
  return createElement("div", "row", createElement("div", "row-label", label), content);
}

function renderPhraseOrigins(sentence, systemIndex) {
  const phraseElements = sentence.phrasesBySystem[systemIndex].map((phrase) => {
    const [origin, text] = phrase.split("\t");
    const element = createElement("span", "phrase", text, createElement("small", "", origin));
    element.dataset.origin = origin;
    return element;
  });
  const label = phraseElements.length ? `${systemNames[systemIndex]}: ` : "";
  return createElement("div", "origins", createElement("span", "row-label", label), ...phraseElements);
}

// Returns one row for each distinct translation by `systemIndices`, compared with the first.
function renderTranslationRows(sentence, systemIndices, mweTargets) {
  const getTranslationIndex = (systemIndex) => sentence.translationIndexBySystem[systemIndex];
  const translationIndices = [...new Set(systemIndices.map(getTranslationIndex))];
  const baseText = sentence.translations[translationIndices[0]];
  const shouldShowOrigins = getElement("origins").checked && sentence.phrasesBySystem;
  return translationIndices.map((translationIndex) => {
    const groupIndices = systemIndices.filter((index) => getTranslationIndex(index) === translationIndex);
    const names = groupIndices.map((index) => systemNames[index]).join(", ");
    const bleu = sentence.bleuBySystem[groupIndices[0]];
    const failures = sentence.failuresByTranslation[translationIndex];
    const originElements = shouldShowOrigins ? groupIndices.map((index) => renderPhraseOrigins(sentence, index)) : [];
    return createCardRow(
      `${names} · ${bleu.toFixed(1)}`,
      ...highlightText(sentence.translations[translationIndex], mweTargets, baseText),
      ...failures.map((failure) => createElement("small", "flag", ` [${failure}]`)),
      ...originElements,
    );
  });
}

function renderSentenceCard(sentence) {
  const systemIndices = getComparedSystemIndices();
  const deviation = computeBleuDeviation(sentence, systemIndices);
  const title = `${sentence.testSetName}, line ${sentence.lineNumber} · deviation ${deviation.toFixed(1)}`;
  const mweSources = sentence.mwes.map((mwe) => mwe.source);
  const mweTargets = sentence.mwes.map((mwe) => mwe.target);
  const card = createElement("article", "card", createElement("h3", "", title));
  if (sentence.source) card.append(createCardRow("source", ...highlightText(sentence.source, mweSources)));
  card.append(createCardRow("reference", ...highlightText(sentence.reference, mweTargets)));
  card.append(...renderTranslationRows(sentence, systemIndices, mweTargets));
  return card;
}

// Returns those of `sentences` that pass the "Won by" filter, in the selected order.
function selectSentences(sentences) {
  const systemIndices = getComparedSystemIndices();
  const winner = getElement("winner").value;
  const selectedSentences = sentences.filter(
    (sentence) => !winner || isSoleWinner(sentence, Number(winner), systemIndices),
  );
  if (getElement("order").value !== "line") {
    const getDeviation = (sentence) => computeBleuDeviation(sentence, systemIndices);
    selectedSentences.sort((left, right) => getDeviation(right) - getDeviation(left));
  }
  return selectedSentences;
}

function initializeSentenceList() {
  const sentences = testSets.flatMap((testSet) => testSet.sentences);
  const systemSelectIds = ["first", "second", "winner"];
  for (const selectId of systemSelectIds) {
    systemNames.forEach((name, index) => getElement(selectId).add(new Option(name, index)));
  }
  initializeList({
    listId: "cards",
    initialLimit: INITIAL_CARD_COUNT,
    controlIds: [...systemSelectIds, "order", "origins"],
    totalLabel: `${sentences.length} sentences`,
    selectItems: () => selectSentences(sentences),
    getSearchText: (sentence) => [sentence.source, sentence.reference, ...sentence.translations].join("\n"),
    renderItems: (visibleSentences) => visibleSentences.map(renderSentenceCard),
  });
}

// Reference MWEs

function renderMweTable(mwes) {
  const rows = mwes.map((mwe) => {
    const symbols = [...mwe.grades].map((grade) => MWE_GRADE_SYMBOLS[grade]);
    return [mwe.source, mwe.target, mwe.mweClass, mwe.sentenceIndex + 1, ...symbols];
  });
  return createTable(["source", "reference", "class", "line", ...systemNames], rows);
}

function initializeMweList() {
  const mwes = testSets.flatMap((testSet) => testSet.mwes);
  const hasDifferentGrades = (mwe) => new Set(mwe.grades).size > 1;
  initializeList({
    listId: "expressions",
    initialLimit: INITIAL_ROW_COUNT,
    controlIds: ["differing"],
    totalLabel: `${mwes.length} expressions`,
    selectItems: () => (getElement("differing").checked ? mwes.filter(hasDifferentGrades) : mwes),
    getSearchText: (mwe) => [mwe.source, mwe.target, mwe.mweClass].join("\n"),
    renderItems: (visibleMwes) => [renderMweTable(visibleMwes)],
  });
}

// Dictionary

function renderDictionaryTable(entries) {
  const rows = entries.map((entry) => {
    const lineBreak = createElement("br", "");
    const example = createElement("div", "example", entry.sourceExample ?? "", lineBreak, entry.targetExample ?? "");
    return [entry.source, entry.target, entry.score, entry.count, entry.mweClass ?? "", example];
  });
  return createTable([...DICTIONARY_COLUMNS, "example"], rows);
}

function quoteTsvCell(value) {
  // A leading apostrophe keeps a spreadsheet from evaluating the cell as a formula.
  const text = String(value).replace(/^(?='*[=+\-@])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function downloadDictionary() {
  const lines = [DICTIONARY_COLUMNS, ...reportData.dictionary].map((row) => {
    const cells = row.slice(0, DICTIONARY_COLUMNS.length).map(quoteTsvCell);
    return `${cells.join("\t")}\n`;
  });
  const link = createElement("a", "");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
  link.download = "dictionary.tsv";
  link.click();
}

function initializeDictionaryList() {
  const entries = reportData.dictionary.map(parseDictionaryRow);
  initializeList({
    listId: "entries",
    initialLimit: INITIAL_ROW_COUNT,
    controlIds: [],
    totalLabel: `${entries.length} entries`,
    selectItems: () => entries,
    getSearchText: (entry) => `${entry.source}\n${entry.target}`,
    renderItems: (visibleEntries) => [renderDictionaryTable(visibleEntries)],
  });
  getElement("download").addEventListener("click", downloadDictionary);
}

// Initialization

initializeSentenceList();
if (getElement("expressions")) initializeMweList();
if (getElement("entries")) initializeDictionaryList();
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("#mwes details")) details.open = true;
});
