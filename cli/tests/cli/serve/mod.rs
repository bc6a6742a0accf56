//! `ironhide serve` over real HTTP, on real databases.
//!
//! Tests that need more than Rust are ignored by `cargo test`, and run by `scripts/test`.

/// Runs each `fn(&Database)` as a test on SQLite, and as another on PostgreSQL.
macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(&super::Database::sqlite());
            })+
        }

        mod postgres {
            $(#[test]
            #[ignore = "needs PostgreSQL"]
            fn $test() {
                super::$test(&super::Database::postgres());
            })+
        }
    };
}

mod database;
mod durability;
mod flow;
pub(crate) mod harness;
mod history;
mod limits;
mod load;
mod monitoring;
mod openapi;
mod operating;
mod outages;
mod postgres;
mod refusals;
mod secrecy;
