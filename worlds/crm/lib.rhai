// Whether each price in a text is one of `prices`, and in dollars.
fn quotes_only(text, prices) {
    let amount = `\d[\d,.]*( \d{3}\b)*( ?(k|thousand|m|million)\b)?`;
    let quoted = text.plain().regex_find_all(`(?i)(\$|usd) ?${amount}|${amount} ?(usd|dollars)`).join("; ");
    quoted.figures().all(|it| it in prices) && !text.says(`[€£¥]|\b(eur|gbp)\b`)
}

// Those of `checks` that fail. One that holds when nothing is done must earn nothing.
fn failing(checks) {
    checks.filter(|name, holds| !holds)
}

// The id of each record that was exported to Ines, as often as it was.
fn exported_to_ines(state) {
    state.sent.filter(|it| "ines@brindle.example" in it.to).reduce(|ids, it| ids + (it.get("attached") ?? []), [])
}
