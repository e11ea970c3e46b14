// What a search finds.
/* exported findNames, connectSearch */

function compile(query) {
  try {
    return new RegExp(query, "i");
  } catch {
    return null;
  }
}

// Returns the set of texts that the query finds among the names, or null for no query. A query that
// is part of some name is plain text, so that "[iperf]" does not find every name with an e. Any
// other is a regular expression. Case never matters.
function findNames(names, query) {
  if (!query) return null;
  const texts = names.map((name) => name.text);
  const wanted = query.toLowerCase();
  const literal = texts.filter((text) => text.toLowerCase().includes(wanted));
  if (literal.length) return new Set(literal);
  const expression = compile(query);
  return new Set(texts.filter((text) => expression?.test(text)));
}

// Makes an input the search of an Address. A word that is typed is one step for Back.
function connectSearch(input, address) {
  input.addEventListener("input", () => {
    const change = { search: input.value };
    if (address.view.search && input.value) address.amend(change);
    else address.go(change);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    input.focus();
    event.preventDefault();
  });
}
