// The page of a history.

/** In the chart's own units, so that its text keeps its size on a narrow screen. */
const chartWidth = () => Math.max(320, document.querySelector("main").clientWidth - 82);

function placeOf(data, { from, to, isOneCommit }) {
  const [before, after] = [data.points[from], data.points[to]];
  return isOneCommit ? [pointName(after), el("small", after.title)] : [pointName(before), el("br"), "to ", pointName(after)];
}

function changeDetail(data, change) {
  return [
    el("p", badge(change.verdict), " ", change.texts[2], " after ", pointName(data.points[change.from]), ", up to ",
      pointName(data.points[change.to]), change.note && el("small", change.note)),
    commandBlock(change.command),
  ];
}

function changesSection(data) {
  if (data.changes.length === 0) return null;
  const plot = intervalPlotter(data.changes);
  const columns = [
    textColumn("Case", ({ owner }) => owner.name),
    textColumn("Measure", ({ owner }) => owner.measure),
    verdictColumn,
    { title: "Commit", cell: (change) => placeOf(data, change), key: ({ to }) => -to },
    { title: "Change", isNumber: true, cell: ({ texts }) => texts[2] || `${texts[0]} → ${texts[1]}`, key: ({ log }) => log?.[0] },
    { title: "95% interval", isNumber: true, cell: ({ texts }) => texts[3] },
    { title: "Against threshold", cell: plot },
  ];
  const textOf = ({ owner, to }) => `${owner.name} ${owner.measure} ${data.points[to].name} ${data.points[to].title}`;
  const detailOf = (change) => [levelsChart(data, change.owner, chartWidth()), changeDetail(data, change)];
  return section("All changes", `Newest first. ${intervalHelp}`, table({ items: data.changes, name: "changes", textOf, columns, detailOf }));
}

function levelsSection(data) {
  if (data.series.length === 0) return null;
  const latest = (series) => levelsOf(series).at(-1)?.at(-1).value ?? null;
  const drift = (series) => {
    const levels = levelsOf(series).at(-1) ?? [];
    const log = levels.length > 1 ? Math.log(levels.at(-1).value / levels[0].value) : NaN;
    return Number.isFinite(log) ? log : null;
  };
  const columns = [
    textColumn("Case", (series) => series.name),
    textColumn("Measure", (series) => series.measure),
    verdictColumn,
    { title: "Over time", cell: (series) => sparkline(data, series) },
    { title: "Latest", isNumber: true, cell: (series) => valueText(latest(series), series.unit), key: latest },
    { title: "Overall", isNumber: true, cell: (series) => (drift(series) === null ? "" : changeText(drift(series))), key: drift },
    { title: "Changes", isNumber: true, cell: (series) => series.changes.length, key: (series) => series.changes.length },
  ];
  const items = [...data.series];
  sortBy(items, (series) => rankOf(series.verdict), 1);
  const detailOf = (series) => [levelsChart(data, series, chartWidth()), series.changes.map((change) => changeDetail(data, change))];
  return section("All series",
    "A row opens to its chart. A line breaks where levels cannot be compared, and the overall change is since the last break.",
    table({ items, name: "series", textOf: (series) => `${series.name} ${series.measure}`, columns, detailOf }));
}

/** Gives each written change point the chart of its largest change, once it can be seen. */
function enrichChangePoints(data, root) {
  for (const card of root.querySelectorAll("[data-change]")) {
    const { owner } = data.changes[card.dataset.change];
    const addChart = () => {
      const figure = levelsChart(data, owner, chartWidth());
      figure?.prepend(el("small", `${owner.measure} of ${owner.name}`));
      if (figure) card.querySelector(".scroll").after(figure);
    };
    const fold = card.closest("details");
    if (fold) fold.addEventListener("toggle", addChart, { once: true });
    else addChart();
  }
}

drawPage((data, root) => {
  for (const series of data.series) {
    const wasCompared = series.stretches.some(({ steps }) => steps.length > 1);
    Object.assign(series, { changes: [], verdict: wasCompared ? "unchanged" : "measured" });
  }
  for (const change of data.changes) {
    const owner = data.series[change.series];
    Object.assign(change, { owner, threshold: owner.threshold });
    owner.changes.push(change);
    if (rankOf(change.verdict) < rankOf(owner.verdict)) owner.verdict = change.verdict;
  }
  enrichChangePoints(data, root);
  return [changesSection(data), levelsSection(data)];
});
