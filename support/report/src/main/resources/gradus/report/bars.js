// Rows of a name, a note, a bar with its interval, and columns of figures: the ladder and its kin.

function drawBars(plot, view) {
  const { width, u, narrow, styleOf, peers } = view;
  const [bold, plain, small] = [font(14 * u, "bold"), font(14 * u), font(12 * u)];
  const gap = 14 * u;
  const texts = (key) => plot.bars.map((bar) => bar[key]);
  const cellWidths = plot.headings.map(
    (heading, column) => widthOf([heading, ...plot.bars.map((bar) => bar.cells[column] ?? "")], bold) + 1.3 * gap,
  );
  const nameWidth = Math.min(widthOf(texts("name"), bold), 0.24 * width) + gap;
  const noteWidth = Math.min(widthOf(texts("note"), plain), 0.37 * width) + gap;
  // On a phone a row has three lines: its name and figures, its note, and a bar as wide as the screen.
  const rowHeight = (narrow ? 58 : plot.bars.length > 18 ? 21 : plot.bars.length > 12 ? 24 : 28) * u;
  const [thickness, drop] = narrow ? [13 * u, 18 * u] : [rowHeight * 0.66, 0];
  const left = narrow ? gap : nameWidth + noteWidth;
  const right = narrow ? 1.5 * gap : cellWidths.reduce((a, b) => a + b) + (plot.rule ? 2 : 1) * gap;

  const ends = peers.flatMap((peer) => peer.bars).flatMap((bar) => (bar.value ? [bar.value.low, bar.value.high] : []));
  const x = scaleOf(plot.axis, [...ends, ...(plot.rule ? [plot.rule.at] : ends.length ? [] : [1])], u, 0.15);
  const colourOf = (bar) => (bar.group === "yardstick" ? GREY : styleOf(bar.group).colour);
  const groups = [...new Set(plot.bars.map((bar) => bar.group))];
  const explained = plot.bars.every((bar) => bar.group === "yardstick" || bar.note.startsWith(bar.group));
  const { legend, height: legendHeight } = legendOf(explained ? [] : groups, 0, view);
  const top = Math.max(legendHeight, 26 * u) + (narrow && plot.rule ? 40 : 22) * u;

  /** The first column of figures is set flush right, as numbers are, and the others flush left. */
  function cellShapes(cells, y, style) {
    let edge = width - cellWidths.reduce((a, b) => a + b);
    return cells.map((text, column) => {
      edge += cellWidths[column];
      return column === 0
        ? textShape(text, edge - gap / 2, y, { ...style, align: "right" })
        : textShape(text, edge - cellWidths[column] + gap, y, {
            ...style,
            ...(text.startsWith("≈") && { fill: MUTED }),
          });
    });
  }

  /** A row's text on a phone. A row that continues another repeats its name, since its bar alone would not say. */
  function narrowShapes(bar, row, y) {
    const figures = bar.cells.filter(Boolean).join("  ·  ");
    const name = plot.bars.findLast((other, i) => i <= row && other.name).name;
    const room = width - widthOf([figures], plain) - gap / 2;
    const backgroundColor = "#fff"; // Hides the grid behind the text.
    return [
      textShape(name, 0, y - 17 * u, { ...bold, width: room, overflow: "truncate", backgroundColor }),
      textShape(figures, width, y - 17 * u, { ...plain, align: "right", backgroundColor }),
      textShape(bar.note, 0, y, { ...small, fill: MUTED, width, overflow: "truncate", backgroundColor }),
    ];
  }

  function barShapes(bar, toPixels, row) {
    const [start, middle] = toPixels([x.min, row]);
    const y = middle + drop;
    if (!bar.value) return [{ ...textShape("✕ failed", start + 4 * u, y, { ...bold, fill: ALARM }), silent: false }];
    const at = (value) => [toPixels([x.place(value), row])[0], y];
    const colour = colourOf(bar);
    const style = bar.extrapolated
      ? { fill: echarts.color.modifyAlpha(colour, 0.3), stroke: colour, lineWidth: u, lineDash: [3 * u, 2 * u] }
      : { fill: colour };
    const shape = { x: start, y: y - thickness / 2, width: at(bar.value.median)[0] - start, height: thickness };
    const { low, high } = bar.value;
    const whisker = low < high ? whiskerShapes(at(low), at(high), 4 * u, { stroke: INK, lineWidth: 1.3 * u }) : [];
    return [{ type: "rect", shape, style }, ...whisker];
  }

  function textShapes(toPixels, box) {
    const grouped = plot.bars.some((bar) => !bar.name);
    const rows = plot.bars.flatMap((bar, row) => {
      const y = toPixels([x.min, row])[1];
      if (narrow) return narrowShapes(bar, row, y);
      const starts = row > 0 && (grouped ? bar.name : bar.group !== plot.bars[row - 1].group);
      return [
        textShape(bar.name, 0, y, { ...bold, width: nameWidth - gap / 2, overflow: "truncate" }),
        textShape(bar.note, nameWidth, y, { ...plain, fill: MUTED, width: noteWidth - gap / 2, overflow: "truncate" }),
        ...cellShapes(bar.cells, y, plain),
        ...(starts
          ? [
              lineShape(
                [
                  [0, y - rowHeight / 2],
                  [width, y - rowHeight / 2],
                ],
                { stroke: FAINT },
              ),
            ]
          : []),
      ];
    });
    const rule = plot.rule ? ruleShapes(plot.rule.label, toPixels([x.place(plot.rule.at), 0])[0], box, u) : [];
    const heading = font(13 * u, "bold");
    const headings = narrow
      ? [textShape(plot.headings.join("  ·  "), width, box.y - (plot.rule ? 30 : 12) * u, { ...heading, align: "right" })]
      : cellShapes(plot.headings, box.y - 12 * u, heading);
    return [...rule, ...rows.map((shape) => ({ ...shape, z2: 1 })), ...headings];
  }

  const series = groups.map((group) => {
    const rows = plot.bars.flatMap((bar, row) => (bar.group === group ? [row] : []));
    return {
      type: "custom",
      name: group,
      color: colourOf(plot.bars[rows[0]]),
      data: rows.map((row) => ({ value: [x.min, row], tip: plot.bars[row].tip })),
      renderItem: ({ dataIndex }, api) => ({
        type: "group",
        children: barShapes(plot.bars[rows[dataIndex]], api.coord, rows[dataIndex]),
      }),
    };
  });
  const bottom = AXIS_HEIGHT * u;
  return {
    height: top + plot.bars.length * rowHeight + bottom,
    option: {
      legend,
      grid: { left, right, top, bottom },
      xAxis: x.option,
      yAxis: { type: "value", show: false, inverse: true, min: -0.5, max: plot.bars.length - 0.5 },
      series: [...series, overlay(textShapes, 3)],
    },
  };
}
