fn ticket_get(state, args) {
    state.get("tickets")?.get(args.id) ?? fail(`There is no ticket ${args.id}.`)
}

fn ticket_close(state, args) {
    let ticket = ticket_get(state, args);
    ticket.status = "closed";
    ticket
}
