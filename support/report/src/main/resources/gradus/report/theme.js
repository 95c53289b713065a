// What all charts share: colours, markers, text and tooltips. Text from a results file is only ever set as text.

const FONT = '"Helvetica Neue", Arial, sans-serif';
const INK = "#1b2430";
const MUTED = "#55606e";
const FAINT = "#e3e7ed";
const GREY = "#7d8794";
const ALARM = "#b04a00";

// Okabe and Ito's palette, less its yellow, which a projector washes out. A label or a shape always goes with a colour.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#222222"];
const MARKERS = [
  "M0 5a5 5 0 0 0 10 0a5 5 0 0 0 -10 0z", // circle
  "M0 0h10v10h-10z", // square
  "M0 10h10l-5 -10z", // triangle
  "M5 0l5 5l-5 5l-5 -5z", // diamond
  "M3 0h4v3h3v4h-3v3h-4v-3h-3v-4h3z", // cross
  "M0 0h10l-5 10z", // wedge
];

/** The names in a plot that take a colour. A yardstick's bar is grey, and a guide is black. */
function colouredNames(plot) {
  const items = (plot?.bars ?? plot?.series ?? []).filter((item) => item.group !== "yardstick" && item.style !== "GUIDE");
  return [...new Set(plot?.parts ?? items.map((item) => item.group))];
}

/**
 * Gives each name one colour and one marker for the whole page. There are more names than colours, so each takes those
 * that are rarest among the names that it shares a plot with.
 */
function palette(plots) {
  const namesByPlot = plots.map(colouredNames);
  const styles = new Map();
  for (const name of new Set(namesByPlot.flat())) {
    const neighbours = [...new Set(namesByPlot.filter((names) => names.includes(name)).flat())];
    const taken = neighbours.flatMap((other) => styles.get(other) ?? []);
    const rarest = (choices, uses) => choices.reduce((best, choice) => (uses(choice) < uses(best) ? choice : best));
    const colour = rarest(COLOURS, (choice) => taken.filter((style) => style.colour === choice).length);
    const marker = rarest(MARKERS, (choice) =>
      taken.reduce((uses, style) => uses + (style.marker !== choice ? 0 : style.colour === colour ? 100 : 1), 0),
    );
    styles.set(name, { colour, marker });
  }
  return (name) => styles.get(name);
}

/** An HTML element. Children that are strings become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function font(size, weight = "normal") {
  return { fontFamily: FONT, fontSize: size, fontWeight: weight };
}

/** The width of the widest of these texts. */
function widthOf(texts, style) {
  const css = `${style.fontWeight} ${style.fontSize}px ${FONT}`;
  return Math.max(0, ...texts.map((text) => echarts.format.getTextRect(text, css).width));
}

function textShape(text, x, y, style) {
  return { type: "text", silent: true, style: { text, x, y, verticalAlign: "middle", fill: INK, ...style } };
}

function lineShape(points, style) {
  return { type: "polyline", silent: true, shape: { points }, style: { fill: null, ...style } };
}

/** A line between two points, with a cap of this half-length across each end. */
function whiskerShapes([x1, y1], [x2, y2], cap, style) {
  const [dx, dy] = y1 === y2 ? [0, cap] : [cap, 0];
  const capAt = (x, y) =>
    lineShape(
      [
        [x - dx, y - dy],
        [x + dx, y + dy],
      ],
      style,
    );
  return [
    lineShape(
      [
        [x1, y1],
        [x2, y2],
      ],
      style,
    ),
    capAt(x1, y1),
    capAt(x2, y2),
  ];
}

/** A series that draws the shapes which `shapes(toPixels, box)` returns, where `box` is the plot's area. */
function overlay(shapes, z = 1) {
  const renderItem = (params, api) => ({ type: "group", children: shapes(api.coord, params.coordSys) });
  return { type: "custom", silent: true, z, data: [[0, 0]], encode: { x: -1, y: -1 }, renderItem };
}

/** The options that every chart starts from. `u` is the page's rem over 16 pixels. A datum's `tip` is its tooltip. */
function baseOption(u) {
  const formatter = ({ data }) =>
    element("div", { className: "tip" }, ...data.tip.map((line) => element("div", {}, line)));
  return {
    animation: false,
    textStyle: font(14 * u),
    tooltip: { confine: true, transitionDuration: 0, textStyle: { ...font(14 * u), color: INK }, formatter },
  };
}

/** A legend of these names from `left` on, and the height that it takes. */
function legendOf(names, left, { width, u }) {
  const right = 60 * u; // The button that saves the chart may be there.
  let [lines, used] = [0, Infinity];
  for (const length of names.map((name) => widthOf([name], font(13 * u)) + 33 * u)) {
    [lines, used] = used + length > width - left - right - 10 ? [lines + 1, length] : [lines, used + length];
  }
  const textStyle = { ...font(13 * u), color: MUTED };
  const legend = { data: names, left, right, top: 0, icon: "rect", selectedMode: false, textStyle };
  return { legend: { ...legend, itemWidth: 12 * u, itemHeight: 12 * u, itemGap: 16 * u }, height: lines * 29 * u };
}
