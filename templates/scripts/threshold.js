// The threshold slider. It reads the exact counts and sums that the cost chart is drawn from.

const amount = (value) => value.toLocaleString("en", { maximumFractionDigits: value >= 100 ? 0 : value >= 1 ? 1 : 4 });

/** Three significant digits, and more where scores are large or crowd against 1. */
function cutoffText(value) {
  const digits = Math.abs(value) > 0.99 ? 8 : 3;
  return value.toLocaleString("en", { maximumSignificantDigits: digits }).replace("-", "−");
}

/** A percentage that is 0 or 100 only when it truly is. */
function share(part, whole) {
  if (!whole) return "–";
  const text = ((100 * part) / whole).toFixed(1);
  if (text === "100.0" && whole - part > 1e-12 * whole) return ">99.9%";
  return text === "0.0" && part > 0 ? "<0.1%" : `${text}%`;
}

function activateExplorer(explorer) {
  const figure = explorer.parentElement.querySelector("figure.chart");
  const models = specOf(figure).datasets.counts.sort((a, b) => a.series - b.series);
  const field = (name) => explorer.querySelector(`[name="${name}"]`);
  const [picker, slider, alarmField, missField] = ["model", "place", "alarmCost", "missCost"].map(field);
  const price = (input) => Math.max(0, input.valueAsNumber || 0);
  const costAt = (model, place) =>
    price(alarmField) * model.alarmUnits[place] + price(missField) * model.missUnits[place];
  let redraw;

  function update() {
    const model = models[picker.selectedIndex];
    const place = slider.valueAsNumber;
    const [cutoff, hits, alarms] = [model.cutoffs[place], model.hits[place], model.alarms[place]];
    const shown = {
      cutoff: hits + alarms ? cutoffText(cutoff) : "more than any row has",
      hits: amount(hits),
      alarms: amount(alarms),
      misses: amount(Math.max(0, model.positives - hits)),
      cleared: amount(Math.max(0, model.negatives - alarms)),
      flagged: share(hits + alarms, model.positives + model.negatives),
      recall: share(hits, model.positives),
      precision: share(hits, hits + alarms),
      cost: amount(costAt(model, place)),
    };
    for (const output of all("[data-show]", explorer)) output.textContent = shown[output.dataset.show];
    slider.setAttribute("aria-valuetext", shown.cutoff);
    return { model: model.series, cutoff, alarmCost: price(alarmField), missCost: price(missField) };
  }

  /** The figures change at once, and the chart at most once a frame. */
  function respond() {
    const signals = update();
    cancelAnimationFrame(redraw);
    redraw = requestAnimationFrame(() => setSignals(figure, signals));
  }

  function goToOwnThreshold() {
    const model = models[picker.selectedIndex];
    slider.max = model.cutoffs.length - 1;
    slider.value = model.current;
  }

  picker.addEventListener("input", goToOwnThreshold);
  explorer.addEventListener("input", respond);
  field("cheapest").addEventListener("click", () => {
    const model = models[picker.selectedIndex];
    const allowed = model.budget * (model.positives + model.negatives) * (1 + 1e-9);
    const fits = (place) => place >= model.current || model.hits[place] + model.alarms[place] <= allowed;
    const costs = model.cutoffs.map((_, place) => (fits(place) ? costAt(model, place) : Infinity));
    slider.value = costs.lastIndexOf(Math.min(...costs));
    respond();
  });
  field("restore").addEventListener("click", () => {
    for (const input of [alarmField, missField]) input.value = input.defaultValue;
    goToOwnThreshold();
    respond();
  });
  goToOwnThreshold();
  update();
  explorer.hidden = false;
  foldStandIn(explorer.closest("section"));
}

/** The table that stands in for the slider is now seen only in print, so a fold gets a copy. */
function foldStandIn(section) {
  const fold = element("details", { className: "extra" });
  const table = section.querySelector(".stand-in figure").cloneNode(true);
  fold.append(element("summary", { textContent: "Operating points as a table" }), table);
  section.querySelector(".folds").prepend(fold);
}
