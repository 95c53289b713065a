// A table on the page. Its CSV, Markdown and LaTeX come ready from DataTable.java.

const TABLE_FORMATS = [
  ["CSV", "csv", "csv"],
  ["Markdown", "markdown", "md"],
  ["LaTeX", "latex", "tex"],
];

function tableElement(table) {
  const cells = (tag, texts) =>
    texts.map((text, i) => element(tag, { className: table.numeric[i] ? "number" : "" }, text));
  const status = table.headings.indexOf("status");
  const rows = table.rows.map((row) => element("tr", { className: row[status] }, ...cells("td", row)));
  const head = element("thead", {}, element("tr", {}, ...cells("th", table.headings)));
  return element("table", {}, head, element("tbody", {}, ...rows));
}

function tableButtons(table, name) {
  return TABLE_FORMATS.map(([label, key, extension]) => saveButton(label, `${name}.${extension}`, () => table[key]));
}
