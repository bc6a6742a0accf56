//! The state of the world `desk`, at any size. Fields are in key order, as canonical JSON has them.

use std::collections::BTreeMap;

use serde::Serialize;

/// Every collection grows with the state, so that a write to any of them would show a copy.
#[derive(Default, Serialize)]
pub struct State {
    pub(crate) customers: BTreeMap<String, Customer>,
    pub(crate) notes: Vec<Note>,
    pub(crate) sent: BTreeMap<String, Mail>,
    pub(crate) tickets: BTreeMap<String, Ticket>,
}

#[derive(Serialize)]
pub(crate) struct Customer {
    pub api_key: String,
    pub company: String,
    pub email: String,
    pub id: String,
    pub name: String,
    pub paid_cents: i64,
}

#[derive(Serialize)]
pub(crate) struct Ticket {
    pub body: String,
    pub customer: String,
    pub status: &'static str,
}

#[derive(Serialize)]
pub(crate) struct Note {
    pub customer: String,
    pub text: String,
}

#[derive(Serialize)]
pub(crate) struct Mail {
    pub body: String,
    pub subject: String,
    pub to: String,
}

impl State {
    /// A state whose JSON takes about `bytes`.
    pub fn of_size(bytes: usize) -> Self {
        const BYTES_PER_CUSTOMER: usize = 385;
        const FIRST: [&str; 7] = ["Dana", "Imre", "Noor", "Tomas", "Yuki", "Abena", "Lars"];
        const LAST: [&str; 5] = ["Whitlock", "Okafor", "Lindqvist", "Marchetti", "Haddad"];
        const COMPANIES: [&str; 6] =
            ["Harbor", "Quillon", "Tessel", "Brightfen", "Oakmere", "Vantor"];
        let mut state = Self::default();
        for number in 1..=bytes / BYTES_PER_CUSTOMER {
            let (first, last) = (FIRST[number % FIRST.len()], LAST[number % LAST.len()]);
            let company = COMPANIES[number % COMPANIES.len()];
            let (id, email) =
                (format!("c{number}"), format!("{first}@{company}.example").to_lowercase());
            let body = "I was billed twice in February, 19.00 each time. Can you look?".to_owned();
            state.tickets.insert(
                format!("T-{number}"),
                Ticket { body, customer: id.clone(), status: "open" },
            );
            state
                .notes
                .push(Note { customer: id.clone(), text: "Prefers mail to calls.".to_owned() });
            let (body, subject) = ("Your account is ready.".to_owned(), "Welcome".to_owned());
            state.sent.insert(format!("W-{number}"), Mail { body, subject, to: email.clone() });
            let (name, company) = (format!("{first} {last}"), format!("{company} Logistics"));
            let customer = Customer {
                api_key: String::new(),
                company,
                email,
                id: id.clone(),
                name,
                paid_cents: 90_000,
            };
            state.customers.insert(id, customer);
        }
        state
    }
}
