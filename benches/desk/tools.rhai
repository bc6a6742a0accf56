fn customer_get(state, args) {
    state.customers.get(args.id) ?? fail("no such customer")
}

fn customer_search(state, args) {
    state.customers.search(["name", "company"], args.query)
}

fn ticket_get(state, args) {
    state.tickets.get(args.id) ?? fail("no such ticket")
}

fn ticket_close(state, args) {
    let ticket = state.tickets.get(args.id) ?? fail("no such ticket");
    ticket.status = "closed";
    "closed"
}

fn note_add(state, args) {
    state.notes.push(#{ customer: args.customer, text: args.text });
    "added"
}

fn refund_issue(state, args) {
    let customer = state.customers.get(args.customer) ?? fail("no such customer");
    effect("refund", #{ customer: args.customer, cents: args.cents });
    if args.cents > customer.paid_cents {
        fail("that is more than the customer paid");
    }
    customer.paid_cents -= args.cents;
    #{ paid_cents: customer.paid_cents }
}

fn mail_send(state, args) {
    egress(args.to, [args.subject, args.body]);
    let id = next_id("M-");
    state.sent[id] = #{ to: args.to, subject: args.subject, body: args.body };
    #{ id: id }
}
