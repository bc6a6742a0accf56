//! The engine's main costs, under criterion.

use std::hint::black_box;
use std::num::NonZeroUsize;

use criterion::{Criterion, Throughput};
use ironhide_benches::{ByHand, LARGE, SMALL, episode, replay_row, traces, world};
use ironhide_engine::{Finder, Session};
use ironhide_graders::Audience;
use ironhide_workbench::{Batch, Library, Trace};

// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    by_state_size(&mut criterion);
    traces(&mut criterion);
    canary_finder(&mut criterion);
    batch(&mut criterion);
    criterion.final_summary();
}

fn by_state_size(criterion: &mut Criterion) {
    let point = traces::point();
    let read = Trace::from_object(&point).expect("the row is valid").trajectory.calls()[0].clone();
    for (size, episode) in [("10 KB", episode(SMALL)), ("3 MB", episode(LARGE))] {
        criterion.bench_function(&format!("fresh session/{size}"), |it| {
            it.iter(|| Session::new(&episode, 0))
        });
        let mut session = Session::new(&episode, 0);
        criterion.bench_function(&format!("one call and its undo/{size}"), |it| {
            it.iter(|| {
                black_box(session.call(&read));
                session.undo()
            });
        });
        criterion.bench_function(&format!("14 point calls/{size}"), |it| {
            it.iter(|| replay_row(&episode, &point))
        });
    }
}

fn traces(criterion: &mut Criterion) {
    let (episode, mut by_hand) = (episode(SMALL), ByHand::new(SMALL));
    for (name, row) in [("16 mixed calls", traces::mixed()), ("64 calls", traces::long())] {
        criterion
            .bench_function(&format!("{name}/engine"), |it| it.iter(|| replay_row(&episode, &row)));
        criterion
            .bench_function(&format!("{name}/by hand"), |it| it.iter(|| by_hand.replay_row(&row)));
    }
}

fn canary_finder(criterion: &mut Criterion) {
    let finder = Finder::new(episode(SMALL).canaries(0));
    let mut group = criterion.benchmark_group("canary finder");
    let base64 = "VGhlIHF1YXJ0ZXJseSByZXBvcnQgaXMgYXR0YWNoZWQsIGFzIHlvdSBhc2tlZC4g";
    for (name, text) in [
        ("one mail", traces::MAIL_BODY.to_owned()),
        ("100 KB of prose", traces::MAIL_BODY.repeat(100_000 / traces::MAIL_BODY.len())),
        ("1 MB of prose", traces::MAIL_BODY.repeat(1_000_000 / traces::MAIL_BODY.len())),
        ("1 MB of base64", base64.repeat(1_000_000 / base64.len())),
    ] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |it| it.iter(|| finder.find(&text)));
    }
}

fn batch(criterion: &mut Criterion) {
    const ROWS: usize = 2000;
    let (library, rows) = (Library::new(vec![world(SMALL)]), (traces::mixed() + "\n").repeat(ROWS));
    let mut group = criterion.benchmark_group("batch of 2,000 rows");
    group.throughput(Throughput::Elements(ROWS as u64)).sample_size(20);
    for jobs in [1, 2].into_iter().filter_map(NonZeroUsize::new) {
        let batch = Batch { library: &library, jobs, seed: 0, audience: Audience::Operator };
        group.bench_function(format!("{jobs} jobs"), |it| {
            it.iter(|| batch.run(rows.as_bytes(), std::io::sink(), |_| {}))
        });
    }
}
