// What each rank did over time.

function timelineCard({ run, seconds, cases, ranks }) {
  const workloads = [...new Set(cases.map(({ workload }) => workload))];
  // The golden angle keeps a few colours apart. Many would only be noise.
  const areFew = workloads.length <= 10;
  const hues = new Map(workloads.map((name, index) => [name, areFew ? (212 + 137.5 * index) % 360 : 212]));
  const percent = (time) => `${(100 * time) / seconds}%`;
  const tasks = [];

  function taskOf([start, length, index, samples, hasFailed]) {
    const { workload, name } = cases[index];
    const title = `${name}${hasFailed ? " failed" : ""}: ${countOf(samples, "sample")} in ${valueText(length, "s")}, from ${valueText(start, "s")}`;
    const style = { left: percent(start), width: percent(length), "--hue": hues.get(workload) };
    const element = el(hasFailed ? "span.task.failed" : "span.task", { title, style },
      hasFailed ? "✕" : length / seconds > 0.05 && name);
    tasks.push({ element, workload });
    return element;
  }
  const ticks = linearAxis([0, seconds]).ticks.filter((tick) => tick < 0.97 * seconds);
  const columns = [
    { title: "Rank", cell: ({ rank }) => rank },
    { title: "Host", cell: ({ host, cpu }) => el("span", { title: cpu }, host) },
    { title: "Samples", isNumber: true, cell: ({ samples }) => samples },
    { title: "Busy", isNumber: true, cell: ({ busy }) => `${Math.round((100 * busy) / seconds)}%` },
    {
      title: el("div.lane", ticks.map((tick) => el("span.tick", { style: { left: percent(tick) } }, valueText(tick, "s")))),
      cell: ({ bars }) => el("div.lane", bars.map(taskOf)),
    },
  ];
  const highlight = ({ target }) => {
    const chosen = workloads[target.selectedIndex - 1];
    for (const { element, workload } of tasks) element.classList.toggle("dim", chosen !== undefined && workload !== chosen);
  };
  const key = areFew && el("div.legend", workloads.map((name) =>
    el("span", el("span.swatch", { style: { "--hue": hues.get(name) } }), name)));
  return el("article.card",
    el("div.tools",
      el("select", { "aria-label": "Workload to highlight", change: highlight }, el("option", "All workloads"), workloads.map((name) => el("option", name))),
      el("span.quiet", `${countOf(ranks.length, "rank")} over ${valueText(seconds, "s")} in run ${run}`)),
    el("div.lanes", { tabindex: 0 }, plainTable(columns, ranks)), key);
}

function ranksSection({ timelines }) {
  return timelines.length > 0 && section("Ranks",
    "When each rank was measuring, and what. Gaps are making inputs, warming up, checking or waiting, and ✕ is a failed sample.",
    timelines.map(timelineCard));
}
