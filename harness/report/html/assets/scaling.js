// Cost against size on logarithmic axes, with each side's fitted power.

const exponentText = (exponent) => (exponent === null ? "no fit" : `n^${exponent.toFixed(2)}`);

/** Start-up plus a power of the size, over the three largest sizes, which the exponent comes from. */
function fittedCurve(points, exponent, startup) {
  const top = points.filter(({ isBound }) => !isBound).slice(-3);
  // A size that is mostly start-up says little of where the curve lies.
  const anchors = top.filter(({ cost }) => cost > 1.5 * startup);
  if (exponent === null || top.length < 3 || anchors.length === 0) return [];
  const logFactors = anchors.map(({ size, cost }) => Math.log((cost - startup) / size ** exponent));
  const factor = Math.exp(logFactors.reduce((sum, each) => sum + each) / anchors.length);
  return Array.from({ length: 17 }, (_, step) => {
    const size = top[0].size * (top[2].size / top[0].size) ** (step / 16);
    return { size, cost: startup + factor * size ** exponent };
  });
}

function scalingChart(ladder, rows) {
  const points = sides.map((_, side) => rows.filter((row) => row.levels[side] > 0).map((row) =>
    ({ size: row.size, cost: row.levels[side], text: row.texts[side], isBound: row.texts[side].startsWith(">") })));
  if (points.flat().length === 0) return null;
  const fits = points.map((each, side) => fittedCurve(each, ladder.exponents[side], ladder.startup?.[side] ?? 0));
  const sizes = rows.map((row) => row.size);
  const frame = {
    label: `${ladder.measure} of ${ladder.workload} against its size`,
    across: { ...logAxis(sizes), ticks: thinned(sizes, 5) },
    up: logAxis([points, fits].flat(2).map(({ cost }) => cost), rows[0].unit),
  };
  return chart(frame, (x, y) => sides.map((name, side) => svg(`g.${name}`,
    curve(fits[side].map(({ size, cost }) => [x(size), y(cost)])),
    points[side].map(({ size, cost, text, isBound }) => [
      mark(side, x(size), y(cost), `${size}: ${text}`),
      isBound && svg("text", { x: x(size) - 7, y: y(cost) + 4, "text-anchor": "end" }, "timed out ↑"),
    ]))));
}

function scalingSection(data) {
  if (data.scaling.length === 0) return null;
  const keyOf = (item) => JSON.stringify([item.workload, item.measure]);
  const rowsOf = groupBy(data.rows.filter((row) => row.size > 0), keyOf);
  const cardOf = (ladder) => el("figure.card",
    el("h3", badge(ladder.verdict), ladder.workload, " ", el("span.quiet", ladder.measure)),
    scalingChart(ladder, (rowsOf.get(keyOf(ladder)) ?? []).sort((left, right) => left.size - right.size)),
    legend(sideNames(data).map((name, side) => name && [name, " ", el("b", exponentText(ladder.exponents[side]))])),
    ladder.superlinear && el("small", el("b", `${data.names[1]} grows worse than linearly.`)),
    ladder.rise && el("small", `Change in the exponent: ${ladder.rise}`),
    ladder.note && el("small", `Note: ${ladder.note}.`),
    data.commands[ladder.command] && el("details.folded", el("summary", "Reproduce"), commandBlock(data.commands[ladder.command])));
  const items = [...data.scaling];
  // A ladder too small to judge has less to show than one that did not change.
  const rank = ({ verdict, superlinear }) => rankOf(verdict === "inconclusive" && !superlinear ? "unjudged" : verdict);
  sortBy(items, (ladder) => 4 * rank(ladder) - 2 * ladder.superlinear - ladder.isTotal, 1);
  return section("Scaling",
    "Cost against size, both logarithmic. A line is start-up plus the fitted power of the size, over the three largest sizes. Ranges are 95% intervals.",
    gallery({ items, name: "scaling curves", textOf: (ladder) => `${ladder.workload} ${ladder.measure}`, pageSize: 6, cardOf }));
}
