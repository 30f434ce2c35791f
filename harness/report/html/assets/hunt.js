// A hunt's curves, and its map of passes against shapes.

function curveCard({ pass, shape, exponent, points }) {
  const sizes = points.map(([size]) => size);
  const frame = {
    label: `${pass} on ${shape} against its size`,
    across: { ...logAxis(sizes), ticks: sizes },
    up: logAxis(points.flatMap((point) => point.slice(1)), "s"),
  };
  const draw = (x, y) => sides.map((name, side) => svg(`g.${name}`,
    curve(points.map((point) => [x(point[0]), y(point[side + 1])])),
    points.map((point) => mark(side, x(point[0]), y(point[side + 1]), `${point[0]}: ${valueText(point[side + 1], "s")}`))));
  return el("figure.card", el("h3", pass, " ", el("span.quiet", shape)), chart(frame, draw),
    legend(["without the pass", ["with it, ", el("b", `n^${exponent.toFixed(1)}`)]]));
}

function mapCell(cell) {
  if (!cell) return el("td");
  const strength = `${Math.round(Math.min(100, 8 + 22 * Math.log2(1 + cell.load)))}%`;
  const title = `${cell.shape}: ${cell.failed ? "failed" : `${shortNumber(cell.load, 2)}× the time without it`}`;
  return el(cell.grows ? "td.tried.grows" : "td.tried", { title, style: { "--strength": strength } }, cell.grows ? "▲" : cell.failed ? "✕" : "·");
}

function mapSection(cells) {
  const structures = [...new Set(cells.map(({ structure }) => structure))].sort();
  const rows = [...groupBy(cells, ({ pass }) => pass)];
  sortBy(rows, ([, own]) => own.reduce((sum, { grows, load }) => sum + 100 * grows + Math.min(load, 4), 0), -1);
  return section("Map",
    "Each pass on its worst shape of each structure. ▲ is a finding's cause, a stronger colour is more time, and an empty cell was not tried.",
    el("div.scroll.map", el("table",
      el("thead", el("tr", el("th", "pass"), structures.map((name) => el("th", el("span", name))))),
      el("tbody", rows.map(([pass, own]) =>
        el("tr", el("td", pass), structures.map((name) => mapCell(own.find(({ structure }) => structure === name)))))))));
}

drawPage(({ curves, map }) => [
  curves.length > 0 && section("Curves", "CPU time against size, both logarithmic.",
    gallery({ items: curves, name: "curves", textOf: ({ pass, shape }) => `${pass} ${shape}`, pageSize: 6, cardOf: curveCard })),
  map.length > 0 && mapSection(map),
]);
