// Axes, marks and intervals. The base is always hollow and dashed, and the head solid.

const sides = ["base", "head"];

function extentOf(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

/** A linear axis around `values`, with round ticks. */
function linearAxis(values, unit = "") {
  let [low, high] = extentOf(values);
  const margin = (high - low || Math.abs(high) || 1) * 0.08;
  [low, high] = [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
  const isBytes = unit === "B" || unit === "bytes";
  const base = isBytes && high >= 1024 ? 1024 ** Math.floor(Math.log2(high) / 10) : 1;
  const power = base * 10 ** Math.floor(Math.log10((high - low) / base / 5));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (power * factor) <= 5) ?? 10);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return { share: (value) => (value - low) / (high - low), ticks, label: (value) => valueText(value, unit, 6) };
}

function logAxis(values, unit = "") {
  const [least, most] = extentOf(values);
  const margin = most > least ? (most / least) ** 0.06 : 1.1;
  const [low, high] = [least / margin, most * margin];
  const base = (unit === "B" || unit === "bytes") && high >= 1024 ? 1024 ** Math.floor(Math.log2(high) / 10) : 1;
  const ticksAt = (factors) => {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low / base)); base * 10 ** power <= high; ++power)
      ticks.push(...factors.map((factor) => base * factor * 10 ** power).filter((tick) => tick >= low && tick <= high));
    return ticks;
  };
  const decades = Math.log10(high / low);
  return {
    share: (value) => Math.log(value / low) / Math.log(high / low),
    ticks: decades < 0.7 ? linearAxis(values, unit).ticks.filter((tick) => tick >= low && tick <= high)
                         : ticksAt(decades < 2.3 ? [1, 2, 5] : [1]),
    label: (value) => valueText(value, unit, 4),
  };
}

/** A frame with both axes. `draw` gets the functions from values to places, and returns the marks. */
function chart({ label, across, up, width = 360, height = 210 }, draw) {
  const box = { left: 62, right: width - 14, top: 16, bottom: height - (across.below ? 36 : 22) };
  const x = (value) => box.left + across.share(value) * (box.right - box.left);
  const y = (value) => box.bottom - up.share(value) * (box.bottom - box.top);
  return svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    up.ticks.map((tick) => [
      svg("line.grid", { x1: box.left, x2: box.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: box.left - 6, y: y(tick) + 4, "text-anchor": "end" }, up.label(tick)),
    ]),
    across.ticks.map((tick) => [
      svg("line.grid", { x1: x(tick), x2: x(tick), y1: box.bottom, y2: box.bottom + 5 }),
      svg("text", { x: x(tick), y: box.bottom + 18, "text-anchor": "middle" }, across.label(tick)),
      across.below && svg("text", { x: x(tick), y: height - 4, "text-anchor": "middle" }, across.below(tick)),
    ]),
    draw(x, y, box));
}

/** At most `count` of the items, evenly spread. */
function thinned(items, count) {
  const stride = Math.ceil(items.length / count);
  return items.filter((_, index) => index % stride === 0);
}

const curve = (places) => svg("polyline.curve", { points: places.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ") });

function mark(side, x, y, title = "") {
  const shape = side === 0 ? svg("rect.mark", { x: x - 4, y: y - 4, width: 8, height: 8 })
                           : svg("circle.mark", { cx: x, cy: y, r: 2.5 });
  return fill(shape, [], [title && svg("title", title)]);
}

/** `texts` has each side's, or null to leave it out. */
function legend(texts) {
  const key = (side) => svg(`g.${sides[side]}`, curve([[0, 5], [26, 5]]), mark(side, 13, 5));
  return el("div.legend", texts.map((text, side) =>
    text !== null && el("span", svg("svg", { width: 26, height: 10, "aria-hidden": true }, key(side)), text)));
}

/**
 * Returns what draws a change and its interval against its threshold. The scale counts thresholds, so
 * that the bands of all `items` line up, and is compressed far out, so that +3% and 30× both show.
 */
function intervalPlotter(items) {
  const distance = (log, threshold) => Math.asinh(log / Math.log1p(Math.max(threshold, 1e-4)));
  const reach = items.reduce((most, { log, threshold }) =>
    log ? Math.max(most, Math.abs(distance(log[0], threshold)) + 0.3) : most, 2.5);
  return ({ log, threshold, verdict }) => {
    if (!log) return null;
    const x = (value) => 90 + 86 * Math.max(-1, Math.min(1, distance(value, threshold) / reach));
    const [low, high] = [x(log[1] ?? -Infinity), x(log[2] ?? Infinity)];
    const edge = x(Math.log1p(threshold));
    const label = `${changeText(log[0])}, against a threshold of ${thresholdText(threshold)}`;
    return svg("svg", { width: 180, height: 20, viewBox: "0 0 180 20", role: "img", "data-tone": verdict },
      svg("title", label),
      svg("line.grid", { x1: 0, x2: 180, y1: 10, y2: 10 }),
      svg("rect.band", { x: 180 - edge, width: 2 * edge - 180, height: 20 }),
      svg("line.zero", { x1: 90, x2: 90, y2: 20 }),
      svg("path.whisker", { d: `M${low} 5v10M${low} 10H${high}M${high} 5v10` }),
      svg("circle.estimate", { cx: x(log[0]), cy: 10, r: 3.5 }));
  };
}

const intervalHelp = "A dot is the change, and its whisker the 95% interval. The grey band is the threshold, inside which a change does not matter.";
