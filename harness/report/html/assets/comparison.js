// The page of a comparison, or of a night's comparisons.

function rowDetail(data, row) {
  const failures = (row.failures ?? []).map(({ text, log, command }) =>
    [el("p", text), log && el("pre.log", { tabindex: 0 }, log), commandBlock(command)]);
  const content = [row.note && !row.failures && el("p", `Note: ${row.note}.`), failures, rawPairs(data, row), commandBlock(data.commands[row.command])];
  return content.flat().some(Boolean) ? content : el("p.quiet", "Its samples are not in this page.");
}

function seriesSection(data, plot) {
  if (data.rows.length === 0) return null;
  const items = [...data.rows];
  sortBy(items, (row) => (row.failures ? Number.MAX_VALUE : Math.abs(row.log?.[0] ?? 0)), -1);
  sortBy(items, (row) => rankOf(row.verdict), 1);
  // The page's data says which columns there are. These sort by a value, and the rest by their text.
  const keys = {
    verdict: verdictColumn.key,
    base: (row) => row.levels[0],
    head: (row) => row.levels[1],
    ratio: (row) => row.log?.[0],
    interval: (row) => (row.log?.[1] === null ? null : row.log && row.log[2] - row.log[1]),
    samples: (row) => row.samples,
  };
  const columns = data.columns.map(({ name, title, isNumber }, index) => {
    const text = (row) => row.cells[index];
    return { title, isNumber, cell: name === "verdict" ? verdictColumn.cell : text, key: keys[name] ?? text };
  });
  if (!data.isAlone) columns.push({ title: "against threshold", cell: plot });
  const command = data.commands.some(Boolean) ? " and the command that measures it again" : "";
  return section("All series", `A row opens to its raw samples${command}. A heading sorts.`,
    table({ items, name: "series", textOf: (row) => `${row.name} ${row.measure}`, columns, detailOf: (row) => rowDetail(data, row) }));
}

/** Gives each written finding its interval, and its raw pairs once it is opened. */
function enrichFindings(data, root, plot) {
  const findings = [...root.querySelectorAll(".finding[data-row]")];
  for (const finding of findings) {
    const row = data.rows[finding.dataset.row];
    fill(finding.querySelector("summary"), [], [plot(row)]);
    const addPairs = () => fill(finding.querySelector(".body"), [], [rawPairs(data, row)]);
    finding.addEventListener("toggle", addPairs, { once: true });
  }
  if (root.querySelector(".finding svg")) root.querySelector("h2").after(el("p.quiet", intervalHelp));
}

drawPage((data, root) => {
  const plot = intervalPlotter(data.rows);
  enrichFindings(data, root, plot);
  return [causesSection(data), scalingSection(data), phasesSection(data), seriesSection(data, plot), ranksSection(data)];
});
