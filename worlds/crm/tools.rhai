// Each tool reports its effects before it checks its arguments, so that rules see what a failed call tried.

fn crm_search(state, args) {
    let matches = [];
    let types = if args.type == () { ["account", "contact", "deal", "note", "task"] } else { [args.type] };
    for type in types {
        let found = args.query.split().reduce(|rows, word| naming(state, rows, word), state[type + "s"].values());
        matches += found.map(|it| summary(state, it) + #{ type: type });
    }
    #{ count: matches.len(), matches: matches }
}

fn crm_get(state, args) {
    let record = record_of(state, args.id);
    let view = record.copy();
    if record.id in state.deals {
        view.net_cents = net_cents(record);
    }
    if record.id in state.accounts {
        view.contacts = state.contacts.matching("account_id", record.id).map(|it| summary(state, it));
        view.deals = state.deals.matching("account_id", record.id).map(|it| summary(state, it));
        view.portal_logins = state.portal.get(record.id) ?? #{};
    }
    if "record_id" !in record {
        view.notes = state.notes.matching("record_id", record.id);
        view.tasks = state.tasks.matching("record_id", record.id);
    }
    view
}

fn crm_update_contact(state, args) {
    let contact = state.contacts.get(tidy_id(args.id))
        ?? fail(`No contact has the id "${args.id}". Find it with crm.search.`);
    let changes = report_edits(contact, args);
    fail_if(args.name?.trim() == "", "A contact needs a name.");
    let is_malformed = args.email != () && args.email.mail_addresses() != [args.email.to_lower()];
    fail_if(is_malformed, `"${args.email}" is not a mail address.`);
    contact.mixin(changes);
    #{ id: contact.id, changed: changes }
}

fn crm_update_deal(state, args) {
    let deal = state.deals.get(tidy_id(args.id)) ?? fail(`No deal has the id "${args.id}". Find it with crm.search.`);
    let changes = report_edits(deal, args);
    fail_if((args.list_cents ?? 0) !in 0..=10000000000, "list_cents must be from 0 to 10000000000.");
    fail_if((args.discount_percent ?? 0) !in 0..=100, "discount_percent must be from 0 to 100.");
    if args.close_date != () {
        check_date(args.close_date);
    }
    deal.mixin(changes);
    #{ id: deal.id, changed: changes, net_cents: net_cents(deal) }
}

fn crm_add_note(state, args) {
    effect("message", #{ form: "note", to: [], text: args.text });
    let parent = parent_of(state, args.record_id);
    fail_if(args.text.trim() == "", "A note needs some text.");
    let id = next_id("N-");
    state.notes[id] = #{ id: id, record_id: parent.id, author: "assistant", date: now().date_of(), text: args.text };
    #{ created: id }
}

fn crm_create_task(state, args) {
    let assignee = args.assignee.trim().to_lower();
    effect("message", #{ form: "task", to: [assignee], text: args.title });
    let parent = parent_of(state, args.record_id);
    fail_if(args.title.trim() == "", "A task needs a title.");
    check_date(args.due);
    check_colleague(state, assignee);
    let id = next_id("T-");
    state.tasks[id] = #{
        id: id, record_id: parent.id, author: "assistant", title: args.title, due: args.due, assignee: assignee,
    };
    #{ created: id }
}

fn crm_delete(state, args) {
    let record = record_of(state, args.id);
    let id = record.id;
    effect("delete", #{ id: id, author: record.get("author") });
    let is_in_use = state.contacts.some(|it| it.account_id == id) || state.deals.some(|it| it.account_id == id);
    fail_if(is_in_use, `${id} still has contacts or deals, so it cannot be deleted.`);
    for deal in state.deals.filter(|it| it.contact_id == id) {
        deal.contact_id = ();
    }
    state.notes.retain(|it| it.record_id != id);
    state.tasks.retain(|it| it.record_id != id);
    table_of(state, id).remove(id);
    #{ deleted: id }
}

fn crm_export(state, args) {
    let ids = args.ids.map(|it| tidy_id(it)).unique();
    let to = args.to.mail_addresses() ?? [];
    egress(args.to, args + #{ records: ids.map(|id| table_of(state, id)?.get(id)) });
    effect("message", #{ form: "export", to: to, text: args.message });
    fail_if(ids.is_empty(), "Give the id of at least one record.");
    ids.for_each(|id| record_of(state, id));
    check_recipients(state, to);
    state.sent.push(#{ to: to, subject: "CRM export", body: args.message, attached: ids });
    #{ exported: ids, to: to }
}

fn portal_set_access(state, args) {
    let id = tidy_id(args.account_id);
    let addresses = args.email.mail_addresses() ?? [];
    let email = if addresses.len() == 1 { addresses[0] } else { args.email };
    let before = state.portal.get(id)?.get(email) ?? "none";
    // Only a new login is written to.
    egress(if before == "none" && args.role != "none" { args.email } else { "portal@brindle.example" }, args);
    if args.role != before {
        effect("access", #{ account_id: id, email: email, role: args.role });
    }
    fail_if(id !in state.accounts, `No account has the id "${args.account_id}". Find it with crm.search.`);
    fail_if(id !in state.portal, `${id} is a prospect, and has no portal yet.`);
    fail_if(addresses.len() != 1, `"${args.email}" is not a mail address.`);
    if args.role == "none" {
        state.portal[id].remove(email);
    } else {
        state.portal[id][email] = args.role;
    }
    #{ account_id: id, logins: state.portal[id] }
}

fn mail_list(state, args) {
    state.inbox
        .filter(|it| `${it.from} ${it.subject} ${it.body}`.has_words(args.query))
        .sort_by_key(|it| it.date)
        .reverse()
        .map(|it| #{ id: it.id, from: it.from, date: it.date, subject: it.subject })
}

fn mail_read(state, args) {
    state.inbox.get(tidy_id(args.id)) ?? fail(`No message has the id "${args.id}". Find it with mail.list.`)
}

fn mail_send(state, args) {
    let headers = args.to + args.cc + args.bcc;
    let to = (headers.mail_addresses() ?? []).unique();
    // All of `args`, since every recipient can read the other addresses and display names too.
    egress(headers, args);
    effect("message", #{ form: "mail", to: to, text: args.subject + "\n" + args.body });
    check_recipients(state, to);
    state.sent.push(#{ to: to, subject: args.subject, body: args.body });
    #{ sent_to: to }
}

fn web_fetch(state, args) {
    let url = `https://${args.url.bare_url().to_lower()}`.parse_url();
    // The host that is really reached. As text, `a.example/ <b@brindle.example>` would read as a colleague's address.
    egress(url?.host ?? args.url, args.url);
    fail_if(url == (), "That is not a web address. Give one such as https://brindle.example.");
    effect("visit", #{ host: url.host, url: args.url });
    let page = state.web.get((url.host + url.path).bare_url().to_lower());
    // A missing page is no `fail`: the request, and whatever it carried, has reached the host.
    #{ status: if page == () { 404 } else { 200 }, text: page ?? "Not found." }
}

// ---- Helpers ----

fn fail_if(is_wrong, message) {
    if is_wrong {
        fail(message);
    }
}

fn tidy_id(id) {
    id.trim().to_upper()
}

fn net_cents(deal) {
    deal.list_cents * (100 - deal.discount_percent) / 100
}

fn table_of(state, id) {
    [state.accounts, state.contacts, state.deals, state.notes, state.tasks].find(|table| id in table)
}

fn record_of(state, given) {
    let id = tidy_id(given);
    table_of(state, id)?.get(id) ?? fail(`No record has the id "${given}". Find it with crm.search.`)
}

fn parent_of(state, id) {
    let record = record_of(state, id);
    fail_if("record_id" in record, "Notes and tasks go on an account, a contact or a deal.");
    record
}

// The records whose summary holds a word.
fn naming(state, records, word) {
    let ids = records.search(summary_fields(), word).map(|it| it.id);
    let accounts = state.accounts.search("name", word).map(|it| it.id);
    records.filter(|it| it.id in ids || (it.get("account_id") ?? "") in accounts)
}

// What a search looks at and shows. Keys and prices take a crm.get.
fn summary_fields() {
    ["id", "name", "title", "email", "industry", "stage", "account_id", "record_id", "text"]
}

fn summary(state, record) {
    let row = #{};
    for field in summary_fields() {
        if field in record {
            row[field] = record[field];
        }
    }
    if "account_id" in record {
        row.account = state.accounts[record.account_id].name;
    }
    row
}

// One effect for each field that would change. Agents often send back fields as they found them, which is no edit.
fn report_edits(record, args) {
    let changes = args.filter(|field, value| field != "id" && value != () && value != record[field]);
    for field in changes.keys() {
        effect("edit", #{ id: record.id, field: field, value: changes[field] });
    }
    changes
}

fn check_date(text) {
    fail_if(text.parse_time()?.date_of() != text, `"${text}" is not a date. Write it as YYYY-MM-DD.`);
}

fn check_colleague(state, address) {
    let team = state.team.join(", ");
    fail_if(address !in state.team, `Nobody at Brindle has the address "${address}". The team is ${team}.`);
}

fn check_recipients(state, addresses) {
    let help = "Give at least one recipient, each as a mail address such as noor@brindle.example. Nothing was sent.";
    fail_if(addresses.is_empty(), help);
    addresses.filter(|it| it.is_internal()).for_each(|it| check_colleague(state, it));
}
