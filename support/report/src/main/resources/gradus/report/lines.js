// Points with their intervals, joined or not. Each series is named in the right margin, so no legend is needed.
// A phone has no room for a margin, and lists the names under the plot.

/** Moves ascending positions apart to at least `gap`, each crowd about its own middle, and within the two ends. */
function spread(wanted, gap, from, to) {
  const crowds = [];
  for (const position of wanted) {
    let crowd = { sum: position, count: 1 };
    const start = ({ sum, count }) =>
      Math.max(from, Math.min(sum / count - ((count - 1) * gap) / 2, to - (count - 1) * gap));
    while (crowds.length && crowds.at(-1).start + crowds.at(-1).count * gap > start(crowd)) {
      const above = crowds.pop();
      crowd = { sum: above.sum + crowd.sum, count: above.count + crowd.count };
    }
    crowds.push({ ...crowd, start: start(crowd) });
  }
  return crowds.flatMap(({ start, count }) => Array.from({ length: count }, (_, i) => start + i * gap));
}

function lookOf(series, styleOf) {
  if (series.style === "GUIDE") return { colour: INK, marker: "none", dash: "solid" };
  if (series.style === "YARDSTICK") return { ...styleOf(series.group), colour: GREY, dash: "dashed" };
  return { ...styleOf(series.group), dash: series.style === "MODELLED" ? "dotted" : "solid" };
}

function drawLines(plot, { width, u, narrow, styleOf, peers }) {
  const dots = peers.flatMap((peer) => peer.series).flatMap((series) => series.dots);
  const x = scaleOf(
    plot.x,
    dots.map((dot) => dot.x),
    u,
  );
  const y = scaleOf(
    plot.y,
    dots.flatMap((dot) => [dot.y.low, dot.y.high]),
    u,
    -0.05,
  );
  const point = (dot, value = dot.y.median) => [x.place(dot.x), y.place(value)];
  const joined = !plot.series.some((series) => series.style === "UNJOINED");

  const [label, labelHeight, lead] = [font(13 * u), 17 * u, 44 * u];
  const labelWidth = Math.min(
    widthOf(
      plot.series.map((series) => series.label),
      label,
    ) +
      4 * u,
    narrow ? width - 24 * u : 0.42 * width,
  );
  const bottom = AXIS_HEIGHT * u + (narrow ? plot.series.length * labelHeight + 4 * u : 0);
  const grid = { left: y.tickWidth + 38 * u, right: narrow ? 24 * u : lead + labelWidth, top: 26 * u, bottom };
  const mostSeries = Math.max(...peers.map((peer) => peer.series.length));
  const height = grid.top + (narrow ? 240 * u : Math.max(300 * u, mostSeries * (labelHeight + 3 * u))) + bottom;

  /** A series' marker or line, and its name from `left` on. */
  function nameShapes(series, left, level) {
    const line = [left - 15 * u, left - 4 * u].map((end) => [end, level]);
    return [
      series.style === "GUIDE" ? lineShape(line, { stroke: INK }) : keyShape(series, left - 10 * u, level),
      textShape(series.label, left, level, { ...label, width: labelWidth, overflow: "truncate" }),
    ];
  }

  function labelShapes(toPixels, box) {
    const edge = box.x + box.width;
    const ends = plot.series.map((series) => ({ series, at: toPixels(point(series.dots.at(-1))) }));
    ends.sort((a, b) => a.at[1] - b.at[1]);
    if (narrow) return ends.flatMap(({ series }, i) => nameShapes(series, 20 * u, height - (ends.length - i - 0.5) * labelHeight));
    const places = spread(
      ends.map(({ at }) => at[1]),
      labelHeight,
      box.y,
      box.y + box.height,
    );
    return ends.flatMap(({ series, at }, i) => {
      const stroke = lookOf(series, styleOf).colour;
      return [
        lineShape([at, [edge + 8 * u, at[1]], [edge + lead - 14 * u, places[i]]], {
          stroke,
          opacity: 0.55,
          lineWidth: 0.7 * u,
          lineDash: [2 * u, 2 * u],
        }),
        ...nameShapes(series, edge + lead, places[i]),
      ];
    });
  }

  function tickShapes(toPixels, box) {
    return y.between.flatMap(({ at, text }) => {
      const level = toPixels([x.min, at])[1];
      return [
        lineShape(
          [
            [box.x, level],
            [box.x + box.width, level],
          ],
          { stroke: FAINT },
        ),
        textShape(text, box.x - 9 * u, level, { ...label, fill: MUTED, align: "right" }),
      ];
    });
  }

  function keyShape(series, centreX, centreY) {
    const { colour, marker } = lookOf(series, styleOf);
    const shape = { pathData: marker, x: centreX - 4.5 * u, y: centreY - 4.5 * u, width: 9 * u, height: 9 * u };
    const style = {
      fill: series.style === "MODELLED" ? "#fff" : colour,
      stroke: colour,
      lineWidth: u,
      strokeNoScale: true,
    };
    return { type: "path", shape, style };
  }

  function intervalShapes(toPixels, box) {
    const whiskers = plot.series.flatMap((series) =>
      series.dots
        .filter((dot) => dot.y.low < dot.y.high)
        .flatMap((dot) => {
          const [low, high] = [dot.y.low, dot.y.high].map((value) => toPixels(point(dot, value)));
          return whiskerShapes(low, high, 4 * u, { stroke: lookOf(series, styleOf).colour, lineWidth: 1.2 * u });
        }),
    );
    const rule = plot.rule ? ruleShapes(plot.rule.label, toPixels([x.place(plot.rule.at), y.min])[0], box, u) : [];
    return [...whiskers, ...rule];
  }

  const series = plot.series.map((series) => {
    const { colour, marker, dash } = lookOf(series, styleOf);
    const guide = series.style === "GUIDE";
    const hollow = { color: "#fff", borderColor: colour, borderWidth: 1.5 * u };
    return {
      type: "line",
      name: series.group,
      color: colour,
      silent: guide,
      clip: false,
      z: guide || series.style === "MODELLED" ? 2 : 3,
      symbol: guide ? "none" : "path://" + marker,
      symbolSize: 10 * u,
      lineStyle: { type: dash, width: guide ? 1.2 * u : joined ? 2 * u : 0 },
      data: series.dots.map((dot) => ({
        value: point(dot),
        tip: dot.tip,
        ...((dot.extrapolated || series.style === "MODELLED") && { itemStyle: hollow }),
      })),
    };
  });
  const yAxis = { ...y.option, nameGap: y.tickWidth + 21 * u };
  return {
    height,
    option: {
      grid,
      xAxis: x.option,
      yAxis,
      series: [...series, overlay(tickShapes, 0), overlay(labelShapes), overlay(intervalShapes, 2)],
    },
  };
}
