// A table as tab-separated text for a spreadsheet, with each interval in two columns of its own.

const NUMBER = /^[+−]?\d[\d,]*(\.\d+)?%?$/;

/** Numbers become plain. Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text. */
function spreadsheetCell(text, isName) {
  if (!isName && NUMBER.test(text)) return text.replace("−", "-").replace(/[+,]/g, "");
  const safe = /^[=+\-@＝＋－＠]/.test(text) ? `'${text}` : text;
  return safe.includes('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function textOf(cell) {
  const copy = cell.cloneNode(true);
  all("small, sup, mark, .gloss", copy).forEach((extra) => extra.remove());
  return copy.textContent.replace(/\s+/g, " ").trim();
}

function tableText(table) {
  const rows = [...table.rows];
  const hasIntervals = (place) => rows.some((row) => row.cells[place]?.querySelector("small"));
  const spread = [...rows[0].cells].map((_, place) => hasIntervals(place));
  const fields = (cell, place) => {
    const text = textOf(cell);
    const isName = cell.tagName === "TH" || cell.align === "left";
    if (!spread[place]) return [spreadsheetCell(text, isName)];
    const bounds = cell.querySelector("small")?.textContent.split(" to ") ?? ["", ""];
    const parts = cell.scope === "col" ? [text, `${text}, low`, `${text}, high`] : [text, ...bounds];
    return parts.map((part) => spreadsheetCell(part, isName));
  };
  return rows.map((row) => [...row.cells].flatMap(fields).join("\t")).join("\n");
}

/** Unlike the clipboard API, a copy event also works on plain HTTP and inside a notebook's frame. */
function copyTable(figure) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", tableText(figure.querySelector("table")));
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}
