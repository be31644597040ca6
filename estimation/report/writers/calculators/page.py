"""A calculator as one web page, which loads nothing. The user's text reaches it only as data."""

import json
from dataclasses import asdict
from html import escape
from typing import BinaryIO

from estimation.report.writers.calculators.form import Form

_STYLE = """
body { font: 16px/1.4 system-ui, sans-serif; max-width: 40em; margin: 2em auto; padding: 0 1em; }
label { display: grid; grid-template-columns: 1fr 14em; gap: 0 1em; margin: .7em 0; overflow-wrap: anywhere; }
input, select { font: inherit; width: 100%; box-sizing: border-box; }
small { grid-column: 1 / 3; opacity: .7; }
small.warning { color: #c04a00; opacity: 1; }
output { display: block; position: sticky; top: 0; padding: .3em 0; font: bold 2.2em system-ui; background: Canvas; }
"""
_ARITHMETIC = """
function chance(form, values) {
  var total = 0, some = 0, rest = 0;
  form.terms.forEach(function (term) {
    total += term.pieces.reduce(function (product, piece) {
      var x = values[piece[0]], at = piece[2];
      return product * {level: x === at ? 1 : 0, value: x, square: x * x, log: Math.log(x),
                        cube: Math.pow(Math.max(x - at, 0), 3)}[piece[1]];
    }, term.factor);
  });
  form.offsets.forEach(function (offset) {
    some += offset[1] / (1 + Math.exp(-total - offset[0]));
    rest += offset[1] / (1 + Math.exp(total + offset[0]));
  });
  return 1 / (1 + Math.exp(-form.recalibration[0] - form.recalibration[1] * Math.log(some / rest)));
}
"""
_CONTROLS = r"""
var form = JSON.parse(document.getElementById("form").textContent);
function add(parent, tag, text) {
  var element = parent.appendChild(document.createElement(tag));
  element.textContent = text || "";
  return element;
}
var readers = form.fields.map(function (field) {
  var label = add(document.getElementById("fields"), "label");
  add(label, "span", field.title);
  var choices = field.is_flag ? ["0", "1"] : field.levels;
  var control = add(label, choices.length ? "select" : "input"), remark = add(label, "small");
  choices.forEach(function (choice, place) { add(control, "option", choice).value = place; });
  control.inputMode = "decimal";
  control.value = field.start;
  if (choices.length) return function () { return control.selectedIndex; };
  control.value = control.value.replace(/^-?[1-9]\d{0,2}\.\d{3}$/, "$&0");
  return function () {
    var text = control.value.trim(), value = text ? Number(text.replace(",", ".")) : NaN, problem = "";
    if (/^-?[1-9]\d{0,2}[.,]\d{3}$/.test(text)) problem = "This can mean two things. Leave out the mark, or add a 0.";
    else if (!isFinite(value)) problem = "Type a number.";
    else if (field.is_positive && value <= 0) problem = "Type a number above zero.";
    var isOutside = value < field.extent[0] || value > field.extent[1];
    remark.textContent = problem || field.hint + (isOutside ? ", so this is an extrapolation." : ".");
    remark.className = problem || isOutside ? "warning" : "";
    return problem ? NaN : value;
  };
});
function show() {
  var values = readers.map(function (read) { return read(); }), share = 100 * chance(form, values);
  document.getElementById("answer").textContent = values.some(isNaN) || isNaN(share) ? "Check the values"
    : share < 0.01 ? "Under 0.01%" : share > 99.9 ? "Over 99.9%" : share.toFixed(share < 1 ? 2 : 1) + "%";
}
document.addEventListener("input", show);
show();
"""


def write_page(form: Form, stream: BinaryIO) -> None:
    data = asdict(form) | {"fields": [asdict(field) | {"hint": field.hint} for field in form.fields]}
    inert = json.dumps(data).replace("<", "\\u003c")
    policy = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    page = (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{escape(form.title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style></head>\n'
        f'<body><h1>{escape(form.title)}</h1><output id="answer">This page needs JavaScript.</output>'
        f'<div id="fields"></div><p>{escape(form.about)}</p>\n'
        f'<script id="form" type="application/json">{inert}</script>\n'
        f"<script>{_ARITHMETIC}</script><script>{_CONTROLS}</script></body></html>\n"
    )
    stream.write(page.encode())
