//! The store against a plain `serde_json::Value`, under random writes and rollbacks.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

#[derive(Debug, Clone)]
enum Step {
    /// Edits one of the model's containers. The first number picks the kind of edit.
    Edit(u8, Index, Index, String, Value),
    Checkpoint,
    RollBack,
}

fn values() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..5).prop_map(Value::from),
        (0..5).prop_map(|n| Value::from(f64::from(n) + 0.5)),
        "[a-c\"]{0,2}".prop_map(Value::from),
    ];
    scalars.prop_recursive(3, 24, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::btree_map("[a-e/~]{0,2}", inner, 0..20).prop_map(|map| json!(map)),
        ]
    })
}

fn steps() -> impl Strategy<Value = Step> {
    let edit = (0..3u8, any::<Index>(), any::<Index>(), "[a-e/~]{0,2}", values());
    prop_oneof![
        8 => edit.prop_map(|(kind, target, at, key, value)| Step::Edit(kind, target, at, key, value)),
        1 => Just(Step::Checkpoint),
        1 => Just(Step::RollBack),
    ]
}

/// Every container in the store with its pointer, found from the root down.
fn containers(store: &Store, node: NodeId, pointer: Key, found: &mut Vec<(NodeId, Key)>) {
    let children: Vec<_> = match store.container(node) {
        Container::Map(map) => map.iter().map(|(key, it)| (Place::Key(key.clone()), it)).collect(),
        Container::List(list) => (0..).map(Place::Index).zip(list.iter()).collect(),
    };
    assert_eq!(children.len(), store.container(node).len());
    for (place, slot) in children {
        assert_eq!(store.container(node).get(&place), Some(slot));
        if let Slot::Node(child) = slot {
            let mut pointer = pointer.clone();
            place.push_onto(&mut pointer);
            containers(store, *child, pointer, found);
        }
    }
    found.push((node, pointer));
}

/// Applies one JSON Patch step, and gives what was there before.
fn patch(model: &mut Value, op: DifferenceKind, path: &str, value: Value) -> Option<Value> {
    let (parent, _) = path.rsplit_once('/').unwrap();
    let last = split_pointer(path).unwrap().last().unwrap();
    match (model.pointer_mut(parent).unwrap(), op) {
        (Value::Object(map), DifferenceKind::Remove) => map.remove(&*last),
        (Value::Object(map), _) => map.insert(last.into_owned(), value),
        (Value::Array(items), op) => {
            let index: usize = last.parse().unwrap();
            match op {
                DifferenceKind::Remove => Some(items.remove(index)),
                DifferenceKind::Replace => Some(std::mem::replace(&mut items[index], value)),
                DifferenceKind::Add => {
                    items.insert(index, value);
                    None
                }
            }
        }
        _ => panic!("{parent} is not a container"),
    }
}

fn whole(store: &Store) -> Value {
    store.to_value(&Slot::Node(store.root()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn agrees_with_a_plain_value(
        first in values(),
        second in values(),
        steps in prop::collection::vec(steps(), 0..40),
    ) {
        let start = json!({ "a": first, "b": [second, 1, {"c": []}, [2]] });
        let initial = Store::new(Arc::new(Base::parse(&start.to_string()).unwrap()));
        let (mut store, mut model, mut saved) = (initial.clone(), start.clone(), Vec::new());
        let mut live = Vec::new();
        containers(&store, store.root(), Key::default(), &mut live);

        for step in steps {
            let earlier = std::mem::take(&mut live);
            let rolled_back = matches!(step, Step::RollBack);
            match step {
                Step::Checkpoint => saved.push((store.checkpoint(), model.clone())),
                Step::RollBack => if let Some((checkpoint, then)) = saved.pop() {
                    store.roll_back(checkpoint);
                    model = then;
                },
                Step::Edit(kind, target, at, key, value) => {
                    let (node, mut path) = target.get(&earlier).clone();
                    let len = store.container(node).len();
                    let (op, place) = match (node.is_list(), kind) {
                        (false, 0) => (DifferenceKind::Remove, Place::Key(key.into())),
                        (false, _) => (DifferenceKind::Replace, Place::Key(key.into())),
                        (true, 0) if len > 0 => (DifferenceKind::Remove, Place::Index(at.index(len))),
                        (true, 1) if len > 0 => (DifferenceKind::Replace, Place::Index(at.index(len))),
                        (true, _) => (DifferenceKind::Add, Place::Index(at.index(len + 1))),
                    };
                    place.push_onto(&mut path);
                    let mut draft = store.draft();
                    let slot = draft.read(&value, 0).unwrap();
                    let edit = match op {
                        DifferenceKind::Remove => Edit::Remove,
                        DifferenceKind::Replace => Edit::Set(draft, slot),
                        DifferenceKind::Add => Edit::Insert(draft, slot),
                    };
                    let checkpoint = store.checkpoint();
                    store.write(store.locate(node).unwrap(), place, edit).unwrap();
                    let before = patch(&mut model, op, &path, value);
                    for change in store.changes(&(checkpoint..store.checkpoint())) {
                        prop_assert_eq!(serde_json::from_str::<String>(change.path).unwrap(), &*path);
                        prop_assert_eq!(&change.before.map(|slot| store.to_value(slot)), &before);
                    }
                }
            }
            prop_assert_eq!(&whole(&store), &model);
            containers(&store, store.root(), Key::default(), &mut live);
            for (node, _) in earlier.iter().filter(|_| !rolled_back) {
                let attached = live.iter().any(|(it, _)| it == node);
                prop_assert_eq!(store.locate(*node).is_ok(), attached);
            }
        }

        prop_assert_eq!(&whole(&initial), &start);
        prop_assert_eq!(&whole(&Store::new(Arc::new(store.freeze()))), &model);
        let mut patched = start;
        for Difference { op, path, before, after } in store.diff(&initial) {
            prop_assert!(op != DifferenceKind::Replace || before != after);
            prop_assert_eq!(patch(&mut patched, op, &path, after).unwrap_or_default(), before);
        }
        prop_assert_eq!(patched, model);
    }
}
