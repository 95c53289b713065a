// Axes. A log axis is a linear one of exponents, since ECharts' own chooses its ticks badly on a short range.

const BASES = { LOG2: 2, LOG10: 10 };
const AXIS_HEIGHT = 48;
const TIME_UNITS = [
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
];

function formatNumber(value) {
  if (value !== 0 && value < 1e-3) return Number(value.toPrecision(3)).toExponential();
  return value.toLocaleString("en-US", { maximumSignificantDigits: 6 });
}

function formatTick(value, { unit, scale }) {
  if (scale === "LOG10" && value > 999 && unit === "NUMBER")
    return value.toLocaleString("en-US", { notation: "compact" });
  if (unit === "PERCENT") return formatNumber(100 * value) + "%";
  if (unit !== "SECONDS") return formatNumber(value);
  const [size, name] = TIME_UNITS.find(([size]) => value >= 0.999 * size) ?? TIME_UNITS.at(-1);
  return `${formatNumber(value / size)} ${name}`;
}

/** The two ends and the step of a linear axis from 0, in 1, 2 or 5 times a power of ten. */
function linearRange(most) {
  const power = 10 ** Math.floor(Math.log10(most / 6));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((step) => most / step <= 6);
  return [0, Math.ceil(most / step - 1e-9) * step, step];
}

/** A `margin` above 0 keeps the least value off the end, so its bar has a length. Below 0, a whisker may jut out. */
function logRange(exponents, margin) {
  const min = Math.floor(Math.min(...exponents) + 1e-9 - margin);
  const max = Math.max(min + 1, Math.ceil(Math.max(...exponents) - 1e-9));
  const step = Math.ceil((max - min) / 9);
  return [min, min + Math.ceil((max - min) / step) * step, step];
}

/** ECharts' options for an axis that holds these values; `place` gives a value's position on it. */
function scaleOf(axis, values, u, margin = 0) {
  const base = BASES[axis.scale];
  const place = (value) => (base ? Math.log(value) / Math.log(base) : value);
  const [min, max, interval] = axis.names.length
    ? [0, axis.names.length - 1, 1]
    : base
      ? logRange(values.map(place), margin)
      : linearRange(Math.max(...values) || 1);
  const formatter = (at) => axis.names[at] ?? formatTick(base ? base ** at : at, axis);
  const option = {
    type: "value",
    min,
    max,
    interval,
    ...axisStyle(axis.title + (base ? ", log scale" : ""), u, formatter),
  };
  const ticks = Array.from({ length: Math.round((max - min) / interval) + 1 }, (_, i) => formatter(min + i * interval));
  // One or two decades have too few ticks to read a value by.
  const short = base === 10 && max - min <= 2;
  const between = short ? [2, 5, 20, 50].map((times) => min + Math.log10(times)).filter((at) => at < max) : [];
  return {
    option,
    place,
    min,
    between: between.map((at) => ({ at, text: formatter(at) })),
    tickWidth: widthOf(ticks, font(13 * u)),
  };
}

function axisStyle(title, u, formatter) {
  return {
    name: title,
    nameLocation: "middle",
    nameGap: 31 * u,
    nameTextStyle: { ...font(13 * u), color: MUTED },
    axisLabel: {
      ...font(13 * u),
      color: MUTED,
      margin: 9 * u,
      lineHeight: 15 * u,
      hideOverlap: true,
      backgroundColor: "transparent", // With this, the padding counts as overlap, so that ticks never touch.
      padding: [0, 2 * u],
      formatter,
    },
    axisLine: { show: false },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: FAINT } },
  };
}

/** A dashed line down the plot, with its label above. */
function ruleShapes(label, x, box, u) {
  const bold = font(13 * u, "bold");
  const centre = Math.min(x, box.x + box.width + 16 * u - widthOf([label], bold) / 2);
  return [
    lineShape(
      [
        [x, box.y - 3 * u],
        [x, box.y + box.height],
      ],
      { stroke: INK, lineDash: [5 * u, 4 * u] },
    ),
    textShape(label, centre, box.y - 12 * u, { ...bold, align: "center" }),
  ];
}
