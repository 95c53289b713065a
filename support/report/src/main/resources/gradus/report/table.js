// A table on the page. Its CSV, Markdown and LaTeX come ready from Table.java, as do the narrower parts that are printed.

const TABLE_FORMATS = [
  ["CSV", "csv", "csv"],
  ["Markdown", "markdown", "md"],
  ["LaTeX", "latex", "tex"],
];

function tableElements(table) {
  const statuses = table.rows.map((row) => row[table.headings.indexOf("status")] ?? "");
  const draw = (part, className) => {
    const kind = (text, i) =>
      part.numeric[i] ? "number" : part.headings[i] === "variant" ? "name" : text.length > 24 ? "long" : "";
    const cells = (tag, texts) => texts.map((text, i) => element(tag, { className: kind(text, i) }, text));
    const rows = part.rows.map((row, i) => element("tr", { className: statuses[i] }, ...cells("td", row)));
    const head = element("thead", {}, element("tr", {}, ...cells("th", part.headings)));
    return element("table", { className }, head, element("tbody", {}, ...rows));
  };
  return [draw(table, "on-screen"), ...table.printed.map((part) => draw(part, "on-paper"))];
}

function tableButtons(table, name) {
  return TABLE_FORMATS.map(([label, key, extension]) => saveButton(label, `${name}.${extension}`, () => table[key]));
}
