// Draws a panel into an element, and saves it as an SVG file that stands alone.

const DRAWERS = { Bars: drawBars, Lines: drawLines, Stacks: drawStacks, Heatmap: drawHeatmap, Columns: drawColumns };

function isWide(panel) {
  return !panel.plot || ["Bars", "Stacks"].includes(panel.plot.kind);
}

const kindOf = (panel) => (isWide(panel) ? "wide" : "half");

/** The pixels, at the usual size of type, below which text goes above or below what it names and not beside it. */
const NARROW = { wide: 860, half: 420 };

/** The same panel of every run shares its axes. */
function drawPanel(holder, figure, panel, width, u) {
  const peers = figure.panels
    .filter((other) => other.choice === panel.choice && other.title === panel.title && other.plot)
    .map((other) => other.plot);
  const narrow = width < NARROW[kindOf(panel)] * u;
  const { option, height } = DRAWERS[panel.plot.kind](panel.plot, { width, u, narrow, peers, styleOf });
  const chart = echarts.init(holder, null, { renderer: "svg", width, height });
  chart.setOption({ ...baseOption(u), ...option });
  return chart;
}

function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

function wrapped(text, style, width) {
  return text.split(" ").reduce((lines, word) => {
    const longer = `${lines.at(-1)} ${word}`;
    return lines.length && widthOf([longer], style) <= width ? [...lines.slice(0, -1), longer] : [...lines, word];
  }, []);
}

/**
 * The chart at a fixed size, with its title, hardware and notes, on a white card so that it reads on any page.
 * It is serialised from the DOM, because this ECharts does not escape text in its own SVG strings.
 */
function svgOf(figure, panel) {
  const [width, margin] = [isWide(panel) ? 1000 : 720, 22];
  const parts = [];
  let y = margin - 6;
  const write = (text, style, fill) => {
    for (const line of wrapped(text, style, width - 30)) {
      y += 1.4 * style.fontSize;
      const attributes = { x: margin, y, fill, "font-size": style.fontSize, "font-weight": style.fontWeight };
      parts.push(svgElement("text", attributes, line));
    }
  };
  const title = [panel.run, figure.title, panel.title].filter(Boolean).join(": ");
  write(title, font(19, "bold"), INK);
  write([panel.choice, panel.hardware].filter(Boolean).join("  ·  "), font(14), MUTED);

  const holder = element("div", {});
  const chart = drawPanel(holder, figure, panel, width, 1);
  const drawing = holder.querySelector("svg").cloneNode(true);
  parts.push(svgElement("g", { transform: `translate(${margin} ${y + 12})` }, ...drawing.childNodes));
  y += 12 + chart.getHeight();
  chart.dispose();
  [figure.reading, ...panel.notes].forEach((note) => write(note, font(12), MUTED));

  const size = { width: width + 2 * margin, height: Math.ceil(y + margin) };
  const card = svgElement("rect", { ...size, rx: 10, fill: "#fff" });
  const root = { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FONT, role: "img" };
  const svg = svgElement("svg", root, svgElement("title", {}, title), card, ...parts);
  return new XMLSerializer().serializeToString(svg) + "\n";
}

/** A button that saves the text which `content()` returns. */
function saveButton(label, fileName, content) {
  const onclick = () => {
    const href = URL.createObjectURL(new Blob([content()], { type: "application/octet-stream" }));
    element("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return element("button", { title: `Save as ${fileName}`, onclick }, label);
}
