//! Shrinking a trace to the calls that matter.

/// A sub-list of `calls` for which `holds` is true, and from which no one call can be taken without
/// making it false. `holds` must be true of `calls` itself.
///
/// Long runs are tried first, so a few calls that matter among many cost few tries.
pub(crate) fn shrink<T: Clone>(calls: &[T], mut holds: impl FnMut(&[T]) -> bool) -> Vec<T> {
    let mut kept = calls.to_vec();
    let mut run = kept.len().max(1);
    loop {
        let (before, mut start) = (kept.len(), 0);
        while start < kept.len() {
            let without = [&kept[..start], &kept[kept.len().min(start + run)..]].concat();
            if holds(&without) { kept = without } else { start += run }
        }
        // Taking one call out can free another that was tried before it.
        if run == 1 && kept.len() == before {
            return kept;
        }
        run = run.div_ceil(2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_two_calls_among_a_thousand_in_few_tries() {
        let (calls, mut tries) = (Vec::from_iter(0..1000), 0);
        let kept = shrink(&calls, |calls| {
            tries += 1;
            calls.contains(&17) && calls.contains(&801)
        });
        assert_eq!(kept, [17, 801]);
        assert!(tries < 60, "{tries}");
    }

    #[test]
    fn no_call_can_be_taken_from_the_result_whatever_the_predicate() {
        for seed in 0..500 {
            let calls = Vec::from_iter(0..seed % 12);
            let holds = |some: &[u64]| {
                let subset: u64 = some.iter().map(|call| 1 << call).sum();
                some == calls || fastrand::Rng::with_seed(seed << 16 | subset).u8(..4) == 0
            };
            let kept = shrink(&calls, holds);
            assert!(holds(&kept) && kept.is_sorted());
            for index in 0..kept.len() {
                assert!(!holds(&[&kept[..index], &kept[index + 1..]].concat()), "seed {seed}");
            }
        }
    }
}
