// The load of a layer: rows from rank to rank, and tokens for each expert.

const LOAD_HEIGHT = 370;

function categoryAxis(title, names, u) {
  const style = axisStyle(title, u);
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(names.length / 10)));
  return {
    type: "category",
    data: names,
    ...style,
    axisLabel: { ...style.axisLabel, interval: every - 1 },
    splitLine: { show: false },
  };
}

function drawHeatmap(plot, { width, u, peers }) {
  const most = Math.max(1, ...peers.flatMap((peer) => peer.cells.map((row) => Math.max(...row))));
  const nameWidth = widthOf(plot.names, font(13 * u));
  const grid = { left: nameWidth + 38 * u, right: 100 * u, top: 10 * u, bottom: AXIS_HEIGHT * u };
  const count = plot.names.length;
  const roomy =
    count <= 16 && (width - grid.left - grid.right) / count > widthOf([formatNumber(most)], font(12 * u)) + 6 * u;
  const data = plot.cells.flatMap((row, from) =>
    row.map((rows, to) => ({
      value: [to, from, rows],
      label: { color: rows > 0.55 * most ? "#fff" : INK },
      tip: [`rank ${plot.names[from]} to rank ${plot.names[to]}`, `${formatNumber(rows)} rows`],
    })),
  );
  return {
    height: LOAD_HEIGHT * u,
    option: {
      grid,
      xAxis: categoryAxis("to rank", plot.names, u),
      yAxis: { ...categoryAxis("from rank", plot.names, u), inverse: true, nameGap: nameWidth + 21 * u },
      visualMap: {
        min: 0,
        max: most,
        right: 0,
        top: "middle",
        hoverLink: false,
        itemWidth: 14 * u,
        itemHeight: 200 * u,
        text: [`${formatNumber(most)} rows`, "0"],
        textStyle: { ...font(13 * u), color: MUTED },
        inRange: { color: ["#f4f8fc", "#8fbfe0", "#2171b5", "#08306b"] }, // One hue, so only lightness carries it.
      },
      series: [
        {
          type: "heatmap",
          progressive: 0,
          data,
          label: { show: roomy, ...font(12 * u), formatter: ({ value }) => formatNumber(value[2]) },
          itemStyle: { borderColor: "#fff", borderWidth: count <= 32 ? u : 0 },
        },
      ],
    },
  };
}

function drawColumns(plot, { u, peers }) {
  const tokens = { title: "tokens", scale: "LINEAR", unit: "NUMBER", names: [] };
  const y = scaleOf(
    tokens,
    peers.flatMap((peer) => peer.counts),
    u,
  );
  const data = plot.counts.map((count, i) => ({
    value: count,
    itemStyle: { color: Math.floor(i / plot.perBand) % 2 ? COLOURS[4] : COLOURS[0] },
    tip: [`expert ${plot.names[i]}`, `${formatNumber(count)} tokens`],
  }));
  const mean = overlay((toPixels, box) => {
    const [edge, at] = [box.x + box.width, toPixels([0, plot.mean])[1]];
    return [
      lineShape(
        [
          [box.x, at],
          [edge + 3 * u, at],
        ],
        { stroke: INK, lineDash: [5 * u, 4 * u] },
      ),
      textShape("mean", edge + 7 * u, at, font(13 * u, "bold")),
    ];
  }, 3);
  return {
    height: LOAD_HEIGHT * u,
    option: {
      grid: { left: y.tickWidth + 38 * u, right: 48 * u, top: 10 * u, bottom: AXIS_HEIGHT * u },
      xAxis: categoryAxis("expert", plot.names, u),
      yAxis: { ...y.option, nameGap: y.tickWidth + 21 * u },
      series: [{ type: "bar", barCategoryGap: plot.counts.length > 128 ? "0%" : "15%", data }, mean],
    },
  };
}
