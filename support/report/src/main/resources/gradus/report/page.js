// Builds the page from the data that Report.java put into it.

const PAGE = JSON.parse(document.getElementById("data").textContent);

/** The widths at which charts are drawn for paper. The style sheet then scales each to its page. */
const PAPER = { wide: 1000, half: 860 };

let printing = false;

/** Draws a chart when its holder first has a width, and again whenever that or the page's rem changes. */
const redraws = new ResizeObserver((entries) => entries.forEach(({ target }) => requestAnimationFrame(target.redraw)));

for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    printing = event === "beforeprint";
    document.querySelectorAll(".chart").forEach((holder) => holder.redraw());
  });
}

function chartElement(figure, panel) {
  let drawnAt;
  const holder = element("div", { className: "chart", role: "img", ariaLabel: `${figure.title}. ${figure.reading}` });
  holder.redraw = () => {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const [width, u] = printing ? [PAPER[kindOf(panel)], 1] : [holder.clientWidth, rem / 16];
    if (`${width} ${u}` === drawnAt) return;
    drawnAt = `${width} ${u}`;
    echarts.dispose(holder);
    if (!holder.isConnected) return redraws.unobserve(holder);
    const chart = drawPanel(holder, figure, panel, width, u);
    holder.querySelector("svg").setAttribute("viewBox", `0 0 ${width} ${chart.getHeight()}`);
  };
  redraws.observe(holder);
  return holder;
}

function panelElement(figure, panel) {
  const title = [panel.run, panel.title].filter(Boolean).join(": ");
  const name = `${figure.id} ${title} ${panel.choice.split(";")[0]}`
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    .join("-");
  const buttons = panel.plot
    ? [saveButton("SVG", `${name}.svg`, () => svgOf(figure, panel))]
    : tableButtons(panel.table, name);
  return element(
    "div",
    { className: `panel ${kindOf(panel)}` },
    element(
      "header",
      { className: !title && panel.plot && isWide(panel) ? "bare" : "" },
      element("h4", {}, title),
      ...buttons,
    ),
    element("div", { className: "scroll" }, ...(panel.plot ? [chartElement(figure, panel)] : tableElements(panel.table))),
    element("ul", { className: "notes" }, ...panel.notes.map((note) => element("li", {}, note))),
  );
}

/** The choice that most runs have; among those the fullest, and then the last, which is the largest problem. */
function firstChoice(figure, choices) {
  const weight = (choice) =>
    figure.panels
      .filter((panel) => panel.choice === choice)
      .reduce((sum, { plot }) => sum + 1000 + (plot?.bars ?? plot?.series ?? []).length, 0);
  return choices.reduce((best, choice) => (weight(choice) >= weight(best) ? choice : best));
}

/** The clauses at the end that all choices share, which need not be on every button. */
function sharedEnding(choices) {
  const endings = [...choices[0].matchAll(/[,;] /g)].map((separator) => choices[0].slice(separator.index));
  return endings.find((ending) => choices.every((choice) => choice.endsWith(ending))) ?? "";
}

function figureElement(figure) {
  const choices = [...new Set(figure.panels.map((panel) => panel.choice))];
  const ending = sharedEnding(choices);
  const buttons = choices.map((choice) =>
    element("button", { onclick: () => choose(choice) }, choice.slice(0, choice.length - ending.length) || "default inputs"),
  );
  const panels = element("div", { className: "panels" });
  function choose(choice) {
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", choices[i] === choice));
    const chosen = figure.panels.filter((panel) => panel.choice === choice);
    const titles = chosen.map((panel) => panel.title); // The same panel of each run goes side by side.
    chosen.sort((a, b) => titles.indexOf(a.title) - titles.indexOf(b.title));
    panels.replaceChildren(...chosen.map((panel) => panelElement(figure, panel)));
  }
  choose(firstChoice(figure, choices));
  const picker = element(
    "div",
    { className: "choices" },
    ...(choices.length > 1 ? [...buttons, ending.slice(2)] : choices),
  );
  const header = element("header", {}, element("h3", {}, figure.title), picker);
  return element("article", { id: figure.id }, header, element("p", {}, figure.reading), panels);
}

function definitions(pairs) {
  return element("dl", {}, ...pairs.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]));
}

function missingElement(figures) {
  const commands = figures.map((figure) => [figure.title, element("code", {}, figure.command)]);
  const heading = element("h3", {}, "Not in these results. To measure one, run its command with --out DIR");
  return element("article", { className: "missing" }, heading, definitions(commands));
}

function sectionElement({ id, title, figures }) {
  const missing = figures.filter((figure) => !figure.panels.length);
  const drawn = figures.filter((figure) => figure.panels.length).map(figureElement);
  return element("section", { id }, element("h2", {}, title), ...drawn, missing.length && missingElement(missing));
}

function runElement(run) {
  const command = run.command ? element("code", {}, run.command) : "not recorded in this file";
  return element(
    "article",
    {},
    element("h3", {}, [run.label, run.hardware].filter(Boolean).join(": ")),
    !run.complete &&
      element("p", { className: "interrupted" }, "Incomplete: this run was interrupted, or is still going."),
    run.busy && element("p", { className: "interrupted" }, run.busy),
    definitions([...Object.entries(run.facts), ["Command", command]]),
  );
}

const styleOf = palette(
  PAGE.sections.flatMap((section) => section.figures).flatMap((figure) => figure.panels.map((panel) => panel.plot)),
);

const isEmpty = (section) => section.figures.every((figure) => !figure.panels.length);
const sections = [...PAGE.sections].sort((a, b) => isEmpty(a) - isEmpty(b));
document.querySelector("nav").append(...sections.map(({ id, title }) => element("a", { href: `#${id}` }, title)));
document
  .querySelector("main")
  .append(element("div", { className: "runs" }, ...PAGE.runs.map(runElement)), ...sections.map(sectionElement));
