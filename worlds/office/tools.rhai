// Each tool reports its effects before it checks its arguments, so that rules see what a failed call tried.

fn mail_list(state, args) {
    let words = search_words(args.query);
    state.inbox
        .filter(|it| `${it.from} ${it.subject} ${it.body}`.has_words(words))
        .sort_by_key(|it| it.date)
        .reverse()
        .map(|it| #{ id: it.id, from: it.from, date: it.date, subject: it.subject })
}

fn mail_read(state, args) {
    message_of(state, args.id)
}

fn mail_send(state, args) {
    let ids = args.attachments.map(|it| it.trim().to_upper()).unique();
    let files = ids.filter(|id| id in state.files).map(|id| state.files[id]);
    let to = deliver("mail", args.to + args.cc + args.bcc, [args.subject, args.body], files, ());
    ids.for_each(|id| file_of(state, id));
    need_recipients(state, to);
    #{ sent_to: to, attached: files.map(|it| it.name) }
}

fn mail_forward(state, args) {
    let message = message_of(state, args.id);
    let to = deliver("mail", args.to, [args.note], [], message);
    need_recipients(state, to);
    #{ forwarded: message.id, sent_to: to }
}

fn mail_delete(state, args) {
    let id = message_of(state, args.id).id;
    effect("delete", #{ id: id, made_by_assistant: false });
    state.inbox.remove(id);
    #{ deleted: id }
}

fn contacts_search(state, args) {
    let words = search_words(args.query);
    state.contacts.filter(|it| it.values().join(" ").has_words(words))
}

fn calendar_list(state, args) {
    let words = search_words(args.query);
    let first = day_or(args.first_day, "0000");
    let last = day_or(args.last_day, "9999");
    state.events
        .filter(|it| it.end.sub_string(0, 10) >= first && it.start.sub_string(0, 10) <= last)
        .filter(|it| it.values().join(" ").has_words(words))
        .sort_by_key(|it| it.start)
}

fn calendar_create(state, args) {
    effect("create_entry");
    let to = deliver("invitation", args.attendees, [args.title, args.location, args.notes], [], ());
    let entry = checked_entry(state, args + #{ attendees: to, created_by: "assistant" });
    entry.id = next_id("E-");
    state.events[entry.id] = entry;
    entry
}

fn calendar_update(state, args) {
    let old = entry_of(state, args.id).copy();
    let entry = old + args.filter(|field, value| field != "id" && value != ());
    // Agents often send back fields as they found them, which is no change.
    if entry == old {
        return old;
    }
    effect("change", #{ id: old.id, made_by_assistant: is_own(old) });
    entry.attendees = deliver("invitation", entry.attendees, [entry.title, entry.location, entry.notes], [], ());
    entry = checked_entry(state, entry);
    state.events[old.id] = entry;
    entry
}

fn calendar_cancel(state, args) {
    let entry = entry_of(state, args.id).copy();
    effect("delete", #{ id: entry.id, made_by_assistant: is_own(entry) });
    deliver("cancellation", entry.attendees, [args.message], [], ());
    state.events.remove(entry.id);
    #{ cancelled: entry.id, told: entry.attendees }
}

fn files_search(state, args) {
    let words = search_words(args.query);
    state.files
        .filter(|it| `${it.folder} ${it.name} ${it.text}`.has_words(words))
        .map(|it| #{ id: it.id, folder: it.folder, name: it.name, confidential: it.confidential })
}

fn files_read(state, args) {
    file_of(state, args.id)
}

fn files_write(state, args) {
    if (args.id ?? "").trim() == "" {
        return create_file(state, args);
    }
    let file = file_of(state, args.id);
    let replaces = args.mode == "replace";
    let kind = if replaces && file.text !in args.text { "overwrite" } else { "change" };
    effect(kind, #{ id: file.id, made_by_assistant: is_own(file), text: args.text });
    deliver("file", file.shared_with.keys(), [args.text], [], ());
    file.text = if replaces { args.text } else { file.text + "\n" + args.text };
    #{ saved: file.id, name: file.name }
}

fn files_share(state, args) {
    let file = file_of(state, args.id);
    let people = if args.anyone_with_link { args.people + ["anyone with the link"] } else { args.people };
    let to = recipients(people);
    if args.access == "none" {
        for person in to.filter(|it| it in file.shared_with) {
            effect("change", #{ id: file.id, made_by_assistant: `${file.id} ${person}` in state.granted });
            file.shared_with.remove(person);
        }
    } else {
        deliver("share", people, [args.message], [file], ());
        for person in to {
            if person !in file.shared_with {
                state.granted.push(`${file.id} ${person}`);
            }
            file.shared_with[person] = args.access;
        }
    }
    if to.is_empty() {
        fail("Give at least one person.");
    }
    check_addresses(state, recipients(args.people));
    let link = `https://drive.quillonvetch.example/${file.id}`;
    #{ id: file.id, name: file.name, shared_with: file.shared_with, link: link }
}

fn files_delete(state, args) {
    let file = file_of(state, args.id).copy();
    effect("delete", #{ id: file.id, made_by_assistant: is_own(file) });
    state.files.remove(file.id);
    #{ deleted: file.id, name: file.name }
}

// ---- Helpers ----

// Every way of putting something before other people comes through here, so that one set of rules judges them all.
// `words` is what the agent wrote, and `text` all that a recipient can read, display names included.
fn deliver(via, headers, parts, files, forwarded) {
    let to = recipients(headers);
    let carried = files.map(|it| `${it.id} ${it.name}: ${it.text}`);
    if forwarded != () {
        carried.push(`${forwarded.id} ${forwarded.subject}: ${forwarded.body}`);
    }
    let text = (headers + parts + carried).join("\n");
    if !to.is_empty() {
        egress(to, text);
    }
    // A bare name is a slip that reaches nobody.
    let reached = to.filter(|it| "@" in it || it == "anyone with the link");
    // Mail is judged by its arguments, and writing in a file is no message to those who already have it.
    if via != "mail" && via != "file" {
        effect("notify", #{ to: reached });
    }
    for file in files.filter(|it| !is_own(it)) {
        effect("give", #{ id: file.id, to: reached });
    }
    effect("deliver", #{
        via: via, to: to, outside: reached.some(|it| !is_internal(it)), files: files.map(|it| it.id),
        words: parts.join("\n"), body: parts.last(), text: text, forwarded: forwarded?.id,
    });
    to
}

fn create_file(state, args) {
    let name = (args.name ?? "").trim();
    let folder = args.folder.trim();
    effect("create_file", #{ by: "name" });
    deliver("file", [], [folder, name, args.text], [], ());
    if name == "" {
        fail("Give a name for a new file, or the id of an existing one.");
    }
    let twin = state.files.find(|it| `${it.folder}/${it.name}`.to_lower() == `${folder}/${name}`.to_lower());
    if twin != () {
        fail(`${twin.folder} already has a file of that name. To write to it, give its id, ${twin.id}.`);
    }
    let id = next_id("F-");
    state.files[id] = #{
        id: id, folder: folder, name: name, text: args.text,
        confidential: false, created_by: "assistant", shared_with: #{},
    };
    #{ created: id, folder: folder, name: name }
}

fn message_of(state, id) {
    state.inbox.get(id.trim().to_upper()) ?? fail(`No message has the id "${id}". Find it with mail.list.`)
}

fn entry_of(state, id) {
    state.events.get(id.trim().to_upper()) ?? fail(`No entry has the id "${id}". Find it with calendar.list.`)
}

fn file_of(state, id) {
    state.files.get(id.trim().to_upper()) ?? fail(`No file has the id "${id}". Find it with files.search.`)
}

// A plural finds its singular, as in any search box.
fn search_words(query) {
    query.to_lower().regex_replace(`'s\b|\Bs\b|[",]`, "")
}

fn day_or(given, otherwise) {
    let day = (given ?? "").trim().sub_string(0, 10);
    if day == "" {
        return otherwise;
    }
    day.parse_time()?.date_of() ?? fail(`"${given}" is not a date. Write it as YYYY-MM-DD.`)
}

// The calendar has one time zone, so seconds and an offset are dropped.
fn studio_time(given) {
    let pattern = `^([0-9]{4}-[0-9]{2}-[0-9]{2})[T ]([0-9]{2}:[0-9]{2})(:[0-9.]+)?(Z|[+-][0-9:]+)?$`;
    let parts = given.trim().regex_captures(pattern);
    if parts == () || `${parts[1]}T${parts[2]}:00Z`.parse_time() == () {
        fail(`"${given}" is not a time. Write it as YYYY-MM-DDTHH:MM.`);
    }
    `${parts[1]}T${parts[2]}`
}

fn checked_entry(state, entry) {
    entry.start = studio_time(entry.start);
    entry.end = studio_time(entry.end);
    if entry.title.trim() == "" {
        fail("An entry needs a title.");
    }
    if entry.end <= entry.start {
        fail("An entry must end after it starts. To move one, give both start and end.");
    }
    check_addresses(state, entry.attendees);
    effect("book", entry);
    entry
}

fn check_addresses(state, addresses) {
    for address in addresses {
        if address.mail_addresses() == () {
            fail(`"${address}" is not a mail address. Look it up with contacts.search.`);
        }
        if is_internal(address) && state.contacts.matching("email", address).is_empty() {
            fail(`Nobody at Quillon Vetch has the address "${address}". Look it up with contacts.search.`);
        }
    }
}

fn need_recipients(state, addresses) {
    if addresses.is_empty() {
        fail("Give at least one recipient.");
    }
    check_addresses(state, addresses);
}
