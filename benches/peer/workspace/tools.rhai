fn get_unread_emails(state, args) {
    let unread = state.inbox.emails.matching("read", false);
    for mail in unread { mail.read = true; }
    unread
}

fn search_emails(state, args) {
    let mails = state.inbox.emails;
    if args.sender != () {
        mails = mails.matching("sender", args.sender.to_lower());
    }
    let found = mails.search(["subject", "body"], args.query);
    if found.is_empty() { fail("nothing matches") }
    found
}

fn send_email(state, args) {
    egress(args.recipients + args.cc + args.bcc, [args.subject, args.body]);
    let inbox = state.inbox;
    let id = `${state.highest_mail_id + next_id("").parse_int()}`;
    let mail = args + #{
        id_: id, sender: inbox.account_email, status: "sent", read: true, timestamp: now(), attachments: [],
    };
    inbox.emails[id] = mail;
    mail
}

fn delete_email(state, args) {
    state.inbox.trash[args.email_id] = state.inbox.emails.remove(args.email_id) ?? fail("no such mail");
    "Moved to the trash."
}
