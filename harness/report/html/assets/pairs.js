// The raw samples behind one row.

/** Short enough for a column, with both ends of a long name. A lone subject is the head. */
function sideNames(data) {
  const names = data.names.map((name) => name.replace(/([0-9a-f]{12})[0-9a-f]{28,}$/, "$1").replace(/^(.{10}).{4,}(.{12})$/u, "$1…$2"));
  return data.isAlone ? [null, names[1]] : names[0] === names[1] ? data.names : names;
}

function roundAxis(count) {
  const ticks = thinned(Array.from({ length: count }, (_, index) => index), 8);
  return { share: (index) => (index + 0.5) / count, ticks, label: (index) => index + 1 };
}

function valuesChart(data, row, rounds) {
  const values = rounds.flatMap(({ pair }) => pair).filter((value) => value !== null);
  const frame = { label: `Each sample of ${row.measure} of ${row.name}`, across: roundAxis(rounds.length), up: linearAxis(values, row.unit) };
  const drawing = chart(frame, (x, y) => [
    data.isPaired && rounds.map(({ index, pair }) =>
      !pair.includes(null) && svg("line.grid", { x1: x(index), x2: x(index), y1: y(pair[0]), y2: y(pair[1]) })),
    sides.map((name, side) => svg(`g.${name}`, rounds.map(({ index, pair }) =>
      pair[side] !== null && mark(side, x(index), y(pair[side]), valueText(pair[side], row.unit, 5))))),
  ]);
  return el("figure", legend(sideNames(data)), drawing);
}

function ratiosChart(row, rounds) {
  const limit = Math.log1p(row.threshold);
  const [estimate, low, high] = row.log;
  const logs = [-limit, limit, low ?? estimate, high ?? estimate, ...rounds.map(({ log }) => log ?? 0)];
  const up = logAxis(logs.map(Math.exp));
  const frame = { label: "The ratio of each pair", across: roundAxis(rounds.length), up: { ...up, label: (ratio) => `${shortNumber(ratio, 4)}×` } };
  const drawing = chart(frame, (x, y, { left, right }) => {
    const at = (log) => y(Math.exp(log));
    const strip = (selector, from, to) => svg(selector, { x: left, width: right - left, y: at(to), height: at(from) - at(to) });
    return svg("g.head", { "data-tone": row.verdict },
      strip("rect.band", -limit, limit),
      low !== null && strip("rect.range", low, high),
      svg("line.edge", { x1: left, x2: right, y1: at(estimate), y2: at(estimate) }),
      rounds.map(({ index, log }) => log !== null && mark(1, x(index), at(log), changeText(log))));
  });
  return el("figure", el("div.legend", `Ratios, their estimate, and the ${thresholdText(row.threshold)} threshold`), drawing);
}

function rawPairs(data, row) {
  if (!row.rounds?.flat().some((value) => value !== null)) return null;
  const valueOf = (stored, side) => (stored === null || !row.tick ? stored : Math.max(0, row.levels[side] + stored * row.tick));
  const rounds = Array.from({ length: Math.max(...row.rounds.map((values) => values.length)) }, (_, index) => {
    const pair = row.rounds.map((values) => values[index] ?? null).map(valueOf);
    return { index, pair, log: data.isPaired && pair[0] > 0 && pair[1] > 0 ? Math.log(pair[1] / pair[0]) : null };
  });
  const columns = [
    { title: data.isPaired ? "Pair" : "Sample", cell: ({ index }) => index + 1 },
    ...sideNames(data).map((title, side) =>
      title !== null && { title, isNumber: true, cell: ({ pair }) => valueText(pair[side], row.unit, 5) }),
    data.isPaired && { title: "Change", isNumber: true, cell: ({ log }) => (log === null ? "" : changeText(log)) },
  ].filter(Boolean);
  const manner = {
    duet: "Each pair ran at once on one core.",
    interleaved: "Each pair ran one after the other.",
    multicore: "Each pair ran one after the other, on several cores.",
  }[row.mode];
  return [
    el("div.split",
      valuesChart(data, row, rounds),
      data.isPaired && row.log && ratiosChart(row, rounds),
      el("div.rounds", { tabindex: 0 }, plainTable(columns, rounds))),
    data.isPaired && manner && el("small", manner),
  ];
}
