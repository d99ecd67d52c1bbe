// #figmake-value("STEP.name", ".1f")  a value; the format is optional
// #figmake-number("STEP.name")        the number itself, to compute with
// #figmake-table("STEP.name")         a table; further arguments go to `table`
// #figmake-image("NAME")              a picture alone; further arguments go to `image`
// #figmake-caption("NAME")            its caption
// #figmake-figure("NAME")             a figure with both, to which you can attach a label

#let _find(kind, entries, name) = {
  if name not in entries {
    let offered = _choices.at(kind + "s/" + name.split(".").first(), default: _choices.at(kind + "s/"))
    assert(false, message: "unknown " + kind + " '" + name + "'. Choose from: " + offered + ".")
  }
  entries.at(name)
}

#let figmake-value(name, ..format) = {
  let spellings = _formats.zip(_find("value", _values, name)).filter(pair => pair.last() != none)
  let format = format.pos().at(0, default: format.named().at("format", default: ""))
  let found = spellings.find(pair => pair.first() == format)
  if found == none {
    let known = spellings.map(pair => repr(pair.first())).join(" ")
    let advice = "'. If it is new, run 'figmake build'. This value has: "
    assert(false, message: "unknown format '" + format + "' for '" + name + advice + known)
  }
  found.last()
}

#let figmake-number(name) = _find("number", _numbers, name)

#let figmake-table(name, ..options) = {
  let (headings, numeric, rows) = _find("table", _tables, name)
  table(
    columns: headings.len(),
    align: numeric.map(numeric => if numeric { right } else { left }),
    stroke: none,
    ..options,
    table.hline(),
    table.header(..headings),
    table.hline(stroke: 0.5pt),
    ..rows.flatten(),
    table.hline(),
  )
}

// A picture keeps the size at which it was drawn, unless that is wider than the line.
#let figmake-image(name, ..options) = {
  let picture = _find("figure", _figures, name)
  assert("file" in picture, message: picture.at("lacking", default: ""))
  let shown = image.with(picture.file, alt: picture.alt, ..options)
  if "width" in options.named() or "height" in options.named() {
    shown()
  } else {
    layout(space => shown(width: calc.min(picture.width * 0.75pt, space.width)))
  }
}

#let figmake-caption(name) = _find("figure", _figures, name).caption

#let figmake-figure(name, ..options) = figure(
  figmake-image(name, ..options),
  kind: image,
  caption: if figmake-caption(name) != "" { figmake-caption(name) },
)
