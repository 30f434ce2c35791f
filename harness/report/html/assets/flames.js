// A differential flame graph: where each side's time went, and where that changed.

const flameRow = 18;

/** A frame is as wide as the slower side, so that a path which vanished still shows. */
function flameTreeOf({ names, nodes }) {
  const frames = nodes.map(([, name, base, head]) => ({ name: names[name], base, head, callees: [] }));
  nodes.forEach(([parent], index) => {
    if (index === 0) return;
    frames[index].caller = frames[parent];
    frames[parent].callees.push(frames[index]);
  });
  for (const frame of [...frames].reverse()) {
    const sumOf = (key) => frame.callees.reduce((sum, callee) => sum + callee[key], 0);
    frame.width = sumOf("width") + Math.max(0, frame.base - sumOf("base"), frame.head - sumOf("head"));
    sortBy(frame.callees, ({ width }) => width, -1);
  }
  return frames[0];
}

function flameGraph(profile) {
  const root = flameTreeOf(profile);
  const graph = el("div.flames");
  const readout = el("p.readout", { "aria-live": "polite" });
  const search = el("input", { type: "search", placeholder: "Find a function", "aria-label": "Find a function", input: () => draw() });
  const causes = new Set(profile.causes.map((cause) => cause.function));
  const describe = ({ name, base, head }) =>
    `${name}: ${valueText(base, "s")} in ${profile.sides[0]}, ${valueText(head, "s")} in ${profile.sides[1]}`;
  let focus = root;

  const isFound = ({ name }) => search.value !== "" && name.toLowerCase().includes(search.value.toLowerCase());
  const foundIn = (frame, side) => (isFound(frame) ? frame[side] : frame.callees.reduce((sum, callee) => sum + foundIn(callee, side), 0));

  function boxOf(frame, left, width, depth) {
    const change = (frame.head - frame.base) / Math.max(frame.head, frame.base);
    const tell = () => readout.replaceChildren(describe(frame));
    const kinds = [change > 0 ? "slower" : "faster", frame.head === 0 && "vanished", isFound(frame) && "found", causes.has(frame.name) && "cause"];
    return el(["button.flame", ...kinds.filter(Boolean)].join("."), frame.name, {
      title: describe(frame), pointerenter: tell, focus: tell, click: () => draw(frame),
      style: { left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * flameRow}px`, "--strength": `${Math.round(60 * Math.abs(change))}%` },
    });
  }

  function draw(zoomed = focus) {
    focus = zoomed;
    const callers = [];
    for (let frame = focus.caller; frame; frame = frame.caller) callers.unshift(frame);
    const boxes = callers.map((frame, depth) => boxOf(frame, 0, 1, depth));
    let deepest = 0;
    const place = (frame, left, depth) => {
      if (frame.width / focus.width < 0.002) return;
      boxes.push(boxOf(frame, left, frame.width / focus.width, depth));
      deepest = Math.max(deepest, depth);
      frame.callees.reduce((start, callee) => {
        place(callee, start, depth + 1);
        return start + callee.width / focus.width;
      }, left);
    };
    place(focus, 0, callers.length);
    graph.style.setProperty("height", `${(deepest + 1) * flameRow}px`);
    graph.replaceChildren(...boxes);
    readout.replaceChildren(describe(search.value ? { name: "Found", base: foundIn(root, "base"), head: foundIn(root, "head") } : focus));
  }

  draw();
  return [el("div.tools", search, el("button", "Zoom out", { click: () => draw(root) })), readout, graph];
}

function profileCard(data, profile) {
  const columns = [
    { title: "Cause", cell: (cause) => el("details.folded", el("summary", el("code", cause.function)), el("pre", cause.path.join("\n"))) },
    profile.causes.some((cause) => cause.head_kernel) && { title: "Registers, and bytes of spills", cell: (cause) => [cause.base_kernel, cause.head_kernel].filter(Boolean).map((each) => `${each.registers}, ${each.local_bytes}`).join(" → ") },
    { title: "Share", isNumber: true, cell: ({ share }) => `${Math.round(100 * share)}%` },
    ...sideNames(data).map((title, side) => title !== null && { title, isNumber: true, cell: (cause) => valueText(cause[sides[side]], "s") }),
    { title: "Growth", isNumber: true, cell: ({ exponent }) => (exponent === null ? "" : `n^${exponent.toFixed(2)}`) },
  ].filter(Boolean);
  const fold = el("details.folded", el("summary", "Flame graph"));
  fold.addEventListener("toggle", () => fill(fold, [], flameGraph(profile)), { once: true });
  fold.open = profile === data.profiles[0];
  return el("figure.card", el("h3", profile.title),
    profile.causes.length > 0 ? el("div.scroll", plainTable(columns, profile.causes)) : el("p.quiet", "No function is sure to be a cause."), fold);
}

function causesSection(data) {
  if (data.profiles.length === 0) return null;
  return section("Causes",
    "Callers lie above their callees. Red frames gained time, blue ones lost it, and one that is struck out has vanished. A click zooms in.",
    data.profiles.map((profile) => profileCard(data, profile)));
}
