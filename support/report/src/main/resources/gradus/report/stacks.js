// Bars that divide a whole among its parts. The parts keep their order, and each is named where it has room.

function drawStacks(plot, view) {
  const { width, u, narrow, styleOf } = view;
  const [bold, small] = [font(14 * u, "bold"), font(12 * u)];
  const [names, totals] = ["name", "total"].map((key) => plot.stacks.map((stack) => stack[key]));
  const totalWidth = widthOf(totals, font(14 * u)) + 26 * u;
  const nameWidth = narrow ? width - totalWidth : Math.min(widthOf(names, bold), 0.3 * width) + 14 * u;
  const [left, right] = narrow ? [12 * u, 20 * u] : [nameWidth, totalWidth];
  const above = narrow ? 22 * u : 0; // On a phone, a bar's name and total stand on a line above it.
  const { legend, height: legendHeight } = legendOf(plot.parts, left, view);
  const grid = { left, right, top: legendHeight + 4 * u + above / 2, bottom: AXIS_HEIGHT * u };
  const length = width - left - right;

  const series = plot.parts.map((part, index) => {
    const color = styleOf(part).colour;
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
  const labels = overlay((toPixels) =>
    plot.stacks.flatMap((stack, row) => {
      const y = toPixels([0, row])[1] - above;
      return [
        textShape(stack.name, 0, y, { ...bold, width: nameWidth - 7 * u, overflow: "truncate" }),
        textShape(stack.total, width - 4 * u, y, { ...font(14 * u), align: "right" }),
      ];
    }),
  );
  const share = { title: "share of the call", scale: "LINEAR", unit: "PERCENT", names: [] };
  return {
    height: grid.top + plot.stacks.length * (27 * u + above) + grid.bottom,
    option: {
      legend,
      grid,
      xAxis: scaleOf(share, [1], u).option,
      yAxis: { type: "category", show: false, inverse: true, data: plot.stacks.map((_, row) => row) },
      series: [...series, labels],
    },
  };
}
