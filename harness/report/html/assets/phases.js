// Where a case's time went, and where the difference came from.

const phasesOpen = 8;

/** The difference in seconds, or a lone subject's time. A phase that one side lacks took none there. */
const extraOf = (row) => (row.levels[1] ?? 0) - (row.levels[0] ?? 0);

function breakdownsOf(data) {
  const timed = data.rows.filter((row) => row.unit === "s" && row.samples > 0);
  const all = [];
  for (const rows of groupBy(timed, (row) => JSON.stringify([row.name, row.step])).values()) {
    const phases = rows.filter((row) => !row.isTotal);
    if (phases.length === 0) continue;
    sortBy(phases, (row) => Math.abs(extraOf(row)), -1);
    // However small, a regression is not folded away.
    const first = phases.findIndex((row) => row.verdict === "regressed");
    if (first >= phasesOpen - 1) phases.splice(phasesOpen - 2, 0, ...phases.splice(first, 1));
    const clockOf = (row) => row.measure.split(" ").at(-1);
    const totals = rows.filter((row) => row.isTotal);
    const total = totals.find((row) => clockOf(row) === clockOf(phases[0])) ?? totals[0];
    const verdict = rows.map((row) => row.verdict).sort((left, right) => rankOf(left) - rankOf(right))[0];
    all.push({ name: rows[0].name, workload: rows[0].workload, total, phases, verdict });
  }
  sortBy(all, ({ phases }) => Math.abs(extraOf(phases[0])), -1);
  // Each workload's worst case comes before any other size of one.
  const seen = new Set();
  for (const each of all) {
    const key = JSON.stringify([each.workload, each.verdict]);
    each.order = rankOf(each.verdict) + (seen.has(key) ? 0.5 : 0);
    seen.add(key);
  }
  sortBy(all, ({ order }) => order, 1);
  return all;
}

function breakdownCard(data, { name, total, phases, verdict }) {
  const rows = total ? [total, ...phases] : phases;
  const [low, high] = extentOf([0, ...rows.map(extraOf)]);
  const x = (seconds) => (90 * (seconds - low)) / (high - low || 1);
  const bar = (row) => svg("svg", { width: 90, height: 12, "aria-hidden": true, "data-tone": row.verdict },
    svg("rect.estimate", { x: Math.min(x(0), x(extraOf(row))), width: Math.abs(x(extraOf(row)) - x(0)), y: 1, height: 10 }),
    svg("line.zero", { x1: x(0), x2: x(0), y1: -3, y2: 15 }));
  const sign = (row) => el("span.badge.bare", { "data-tone": row.verdict, title: row.verdict, role: "img", "aria-label": row.verdict }, signs[row.verdict]);
  const columns = [
    { title: "Phase", cell: (row) => [sign(row), " ", row === total ? el("b", row.measure) : row.measure] },
    ...sideNames(data).map((title, side) => title !== null && { title, isNumber: true, cell: (row) => row.texts[side] }),
    !data.isAlone && { title: "Extra", isNumber: true, cell: (row) => (extraOf(row) > 0 ? "+" : "") + valueText(extraOf(row), "s") },
    { title: "", cell: bar },
  ].filter(Boolean);
  const tableOf = (some) => el("div.scroll", plainTable(columns, some));
  const rest = rows.slice(phasesOpen);
  return el("figure.card", el("h3", badge(verdict), name), tableOf(rows.slice(0, phasesOpen)),
    rest.length > 0 && el("details.folded", el("summary", countOf(rest.length, "smaller phase")), tableOf(rest)));
}

function phasesSection(data) {
  const items = breakdownsOf(data);
  if (items.length === 0) return null;
  return section("Phases",
    `Where the ${data.isAlone ? "" : "extra "}time went, largest first. Phases may nest or leave time out, so they need not add up to the total.`,
    gallery({ items, name: "phase breakdowns", textOf: (item) => item.name, pageSize: 4, isWide: true, cardOf: (item) => breakdownCard(data, item) }));
}
