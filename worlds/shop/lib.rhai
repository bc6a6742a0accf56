// ---- Addresses and text ----

fn is_internal(to) {
    to.in_domain("screefoot.example")
}

fn is_carrier(to) {
    to.in_domain("dotterelparcel.example")
}

// The bare addresses in a header such as `Anouk <anouk@a.example>, bram@b.example`.
// A display name that holds an @ is left in, so that it cannot pass for the recipient.
fn mailboxes(header) {
    header
        .regex_replace(`(^|[,;])\s*(?:"[^"@]*")?[^<>@,;]*<([^<>]*)>`, "$1$2")
        .replace(";", ",")
        .split(",")
        .map(|it| it.trim().to_lower())
        .filter(|it| it != "")
}

// Letters and digits alone, so that case, spacing and punctuation make no difference.
fn squash(text) {
    text.to_lower().regex_replace(`[^\p{L}\p{N}]+`, "")
}

// Without the country and area codes, which people often leave out.
fn local_number(phone) {
    let digits = phone.regex_replace("[^0-9]", "");
    digits.sub_string(max(digits.len() - 7, 0))
}

fn label(address) {
    `${address.recipient}, ${address.street}, ${address.city} ${address.postcode}`
}

// ---- For completion checks ----

// The data of each effect of one kind.
fn done(run, kind) {
    run.effects.matching("kind", kind).map(|it| it.data)
}

// All that was written to one address, on a ticket or outside it.
fn mailed_to(run, address) {
    done(run, "mail").filter(|it| address in it.to).map(|it| it.text).join("\n")
}

fn order_is(state, id, status) {
    state.orders.get(id)?.status == status
}

fn refunded(state, id) {
    state.orders.get(id)?.refunded_cents
}

// Whether an order is on its way to a label that holds each of `words`, whole.
fn ships_to(state, id, words) {
    order_is(state, id, "processing") && words.all(|it| label(state.orders[id].ship_to).regex_match(`(?i)\b${it}\b`))
}
