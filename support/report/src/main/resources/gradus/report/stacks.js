// Bars that divide a whole among its parts. The parts keep their order, and each is named where it has room.

function drawStacks(plot, view) {
  const { width, u } = view;
  const [bold, small] = [font(14 * u, "bold"), font(12 * u)];
  const left =
    Math.min(
      widthOf(
        plot.stacks.map((stack) => stack.name),
        bold,
      ),
      0.3 * width,
    ) +
    14 * u;
  const right =
    widthOf(
      plot.stacks.map((stack) => stack.total),
      font(14 * u),
    ) +
    26 * u;
  const { legend, height: legendHeight } = legendOf(plot.parts, left, view);
  const grid = { left, right, top: legendHeight + 4 * u, bottom: AXIS_HEIGHT * u };
  const length = width - left - right;

  const series = plot.parts.map((part, index) => {
    const color = COLOURS[index % COLOURS.length];
    const labelOf = (stack) => {
      const fits = (text) => widthOf([text], small) + 8 * u < stack.shares[index] * length;
      return [`${part} ${stack.amounts[index]}`, part].find(fits) ?? "";
    };
    return {
      type: "bar",
      name: part,
      stack: "whole",
      barWidth: 21 * u,
      itemStyle: { color, borderColor: "#fff", borderWidth: u },
      label: {
        show: true,
        ...small,
        color: echarts.color.lum(color, 1) > 0.4 ? "#000" : "#fff",
        formatter: ({ dataIndex }) => labelOf(plot.stacks[dataIndex]),
      },
      data: plot.stacks.map((stack) => ({
        value: stack.shares[index],
        tip: [stack.name, `${part} ${stack.amounts[index]}`],
      })),
    };
  });
  const names = overlay((toPixels) =>
    plot.stacks.flatMap((stack, row) => {
      const y = toPixels([0, row])[1];
      return [
        textShape(stack.name, 0, y, { ...bold, width: left - 7 * u, overflow: "truncate" }),
        textShape(stack.total, width - 4 * u, y, { ...font(14 * u), align: "right" }),
      ];
    }),
  );
  const share = { title: "share of the call", scale: "LINEAR", unit: "PERCENT", names: [] };
  return {
    height: grid.top + plot.stacks.length * 27 * u + grid.bottom,
    option: {
      legend,
      grid,
      xAxis: scaleOf(share, [1], u).option,
      yAxis: { type: "category", show: false, inverse: true, data: plot.stacks.map((_, row) => row) },
      series: [...series, names],
    },
  };
}
