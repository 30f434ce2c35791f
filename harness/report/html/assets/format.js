// Spells the values that only charts show, as report/wording.cpp does all others.

const shortNumber = (value, digits = 3) => String(Number(value.toPrecision(digits)));

function valueText(value, unit, digits = 3) {
  if (value === null) return "";
  const size = Math.abs(value);
  const scaled = (units) => {
    const [factor, name] = units.find(([least]) => size >= least) ?? units.at(-1);
    return `${shortNumber(value / factor, digits)} ${name}`;
  };
  if (unit === "s") return value === 0 ? "0 s" : scaled([[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]]);
  if (unit === "B" || unit === "bytes") return scaled([[2 ** 30, "GiB"], [2 ** 20, "MiB"], [1024, "KiB"], [1, "B"]]);
  if (size >= 1e7) return scaled([[1e12, "T"], [1e9, "G"], [1e6, "M"]]);
  return shortNumber(value, size >= 1000 ? 7 : digits);
}

function changeText(logRatio) {
  const ratio = Math.exp(logRatio);
  if (ratio >= 1.9995 || ratio < 0.0095) return `${shortNumber(ratio)}×`;
  const percent = Math.round(1000 * (ratio - 1)) / 10;
  return `${percent < 0 ? "" : "+"}${percent.toFixed(1)}%`;
}

const thresholdText = (threshold) => `${shortNumber(100 * threshold, 2)}%`;
const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
