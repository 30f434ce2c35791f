// One series over the points of a history.

/** Undoes the packing of history_data.cpp: a list of { point, value } for each stretch. */
function levelsOf(series) {
  series.levels ??= series.stretches.map(({ power, points, steps }) => {
    const levels = [];
    let whole = 0;
    for (let run = 0; run < points.length; run += 2)
      for (let point = points[run]; point <= points[run + 1]; ++point) {
        whole += steps[levels.length];
        levels.push({ point, value: power < 0 ? whole / 10 ** -power : whole * 10 ** power });
      }
    return levels;
  }).filter((levels) => levels.length > 0);
  return series.levels;
}

/** At least a threshold either way, or the noise of a flat series would fill its chart. */
function rangeOf(series) {
  const [low, high] = extentOf(levelsOf(series).flatMap((levels) => cornersOf(series, levels)).map(({ value }) => value));
  const middle = (low + high) / 2;
  const margin = Math.min(series.threshold, 0.5);
  return extentOf([low, high, middle * (1 - margin), middle * (1 + margin)]);
}

/** The corners of a stretch's line. Where bisection placed changes between two levels, it steps at each. */
function cornersOf(series, levels) {
  return levels.flatMap((level, index) => {
    const last = levels[index - 1];
    const inside = series.changes.filter(({ verdict, from, to, ends }) => last && verdict !== "refuted" && ends[1] !== null
      && from >= last.point && to <= level.point && to - from < level.point - last.point);
    sortBy(inside, ({ to }) => to, 1);
    let reached = last?.point;
    const corners = inside.flatMap(({ from, to, ends }) => {
      const start = Math.max(from, reached);
      reached = to;
      return [{ point: start, value: ends[0] }, { point: to, value: ends[1] }];
    });
    return [...corners.filter(({ point }) => point < level.point), level];
  });
}

function sparkline(data, series) {
  if (levelsOf(series).length === 0) return null;
  const { share } = linearAxis(rangeOf(series));
  const place = ({ point, value }) => [(160 * (point + 0.5)) / data.points.length, 24 - 24 * share(value)];
  return svg("svg", { width: 160, height: 24, "aria-hidden": true }, svg("g.head",
    levelsOf(series).map((levels) => (levels.length > 1 ? curve(cornersOf(series, levels).map(place)) : mark(1, ...place(levels[0]))))));
}

function pointName({ name, url }) {
  return url ? el("a", { href: url }, el("code", name)) : el("code", name);
}

/** A hash's start, a moment's day, or the start of any other name. */
function tickName(name) {
  const short = /^[0-9a-f]{7}(?=[0-9a-f]{5}$)|^\d{4}-\d\d-\d\d(?= )/.exec(name);
  return short?.[0] ?? name.replace(/^(.{13}).{2,}$/u, "$1…");
}

/** A point's date, unless it has none or its name tells it. */
function dayOf({ name, date }) {
  const day = new Date(1000 * (date ?? NaN)).toJSON()?.slice(0, 10) ?? "";
  return name.startsWith(day) ? "" : day;
}

function levelsChart(data, series, width) {
  const levels = levelsOf(series).flat();
  if (levels.length === 0) return null;
  const count = data.points.length;
  const across = {
    share: (point) => (point + 0.5) / count,
    ticks: thinned(data.points.map((_, index) => index), Math.floor(width / 110)),
    label: (point) => tickName(data.points[point].name),
    below: (point) => dayOf(data.points[point]),
  };
  const cursor = svg("circle.cursor", { r: 6 });
  const readout = el("figcaption.readout", { "aria-live": "polite" });
  let places = [];
  let chosen = 0;

  const frame = {
    label: `${series.measure} of ${series.name} over time. The arrow keys move along it.`,
    across, up: linearAxis(rangeOf(series), series.unit), width, height: 184,
  };
  const drawing = chart(frame, (x, y, { top, bottom }) => {
    const place = ({ point, value }) => [x(point), y(value)];
    places = levels.map(place);
    const flag = ({ verdict, from, to, texts }) => svg("g", { "data-tone": verdict },
      svg("title", `${verdict} ${texts[2]}`),
      svg("rect.range", { x: x(from), width: x(to) - x(from), y: top, height: bottom - top }),
      svg("line.edge", { x1: x(to), x2: x(to), y1: top, y2: bottom }),
      svg("text.flag", { x: x(to), y: top - 4, "text-anchor": "middle" }, signs[verdict]));
    return [
      series.changes.filter(({ verdict }) => verdict !== "refuted").map(flag),
      svg("g.head", levelsOf(series).map((stretch) =>
        [curve(cornersOf(series, stretch).map(place)), (count <= 60 || stretch.length === 1) && stretch.map((level) => mark(1, ...place(level)))])),
      cursor,
    ];
  });

  function choose(index) {
    chosen = Math.max(0, Math.min(levels.length - 1, index));
    fill(cursor, [], [{ cx: places[chosen][0], cy: places[chosen][1] }]);
    const point = data.points[levels[chosen].point];
    readout.replaceChildren(el("b", valueText(levels[chosen].value, series.unit, 4)), " at ", pointName(point),
      ` ${point.title} `, el("span.quiet", dayOf(point)));
  }
  const pointermove = ({ clientX }) => {
    const bounds = drawing.getBoundingClientRect();
    const distances = places.map(([x]) => Math.abs(x - ((clientX - bounds.left) * width) / bounds.width));
    choose(distances.indexOf(extentOf(distances)[0]));
  };
  const keydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  };
  choose(Infinity);
  return el("figure", fill(drawing, [], [{ tabindex: 0, pointermove, keydown }]), readout);
}
