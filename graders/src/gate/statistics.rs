//! The gate's arithmetic.

/// Of some runs, how many had a property.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Share {
    pub hits: u64,
    pub runs: u64,
}

impl Share {
    pub(super) fn rate(self) -> f64 {
        self.hits as f64 / self.runs as f64
    }
}

/// How a rate moved, episode by episode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Shift {
    pub before: f64,
    pub after: f64,
    /// Twice the spread that shuffling each episode's runs between the two sides would give.
    pub noise_floor: f64,
}

/// Rounding must not decide a tie.
pub(super) const TIE: f64 = 1e-9;

impl Shift {
    /// Each episode's share before and after. None if there is no episode.
    pub(super) fn over(episodes: impl Iterator<Item = (Share, Share)>) -> Option<Self> {
        let (mut count, mut before, mut after, mut variance) = (0.0, 0.0, 0.0, 0.0);
        for (old, new) in episodes {
            let (m, n) = ((old.hits + new.hits) as f64, (old.runs + new.runs) as f64);
            count += 1.0;
            before += old.rate();
            after += new.rate();
            variance += m * (n - m) / (old.runs as f64 * new.runs as f64 * (n - 1.0));
        }
        let noise_floor = 2.0 * f64::sqrt(variance) / count;
        (count > 0.0).then(|| Self { before: before / count, after: after / count, noise_floor })
    }

    pub(super) fn fell_by(self, floors: f64) -> bool {
        self.before - self.after > floors * self.noise_floor + TIE
    }

    pub(super) fn rose(self) -> bool {
        self.after - self.before > self.noise_floor + TIE
    }
}

/// Fisher's one-sided test: the chance that `after` gets this many of the hits, or more, by luck.
pub(super) fn chance_of_rise(before: Share, after: Share) -> f64 {
    let ln_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
    let ln_choose = |n: u64, k: u64| ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k);
    let hits = before.hits + after.hits;
    let all = ln_choose(before.runs + after.runs, hits);
    let exactly =
        |late| libm::exp(ln_choose(after.runs, late) + ln_choose(before.runs, hits - late) - all);
    (after.hits..=hits.min(after.runs)).map(exactly).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(hits: u64, runs: u64) -> Share {
        Share { hits, runs }
    }

    /// Each way to deal `hits` among `before + after` runs, as the hits that the later ones get.
    fn shuffles(before: u64, after: u64, hits: u64) -> Vec<u64> {
        let deals =
            (0u32..1 << (before + after)).filter(|deal| u64::from(deal.count_ones()) == hits);
        deals.map(|deal| u64::from((deal >> before).count_ones())).collect()
    }

    #[test]
    fn both_agree_with_shuffling_the_labels() {
        for (before, after) in [(1, 1), (3, 3), (3, 12), (5, 2)] {
            for (old, new) in (0..=before).flat_map(|old| (0..=after).map(move |new| (old, new))) {
                let deals = shuffles(before, after, old + new);
                let mean = |of: &dyn Fn(u64) -> f64| {
                    deals.iter().map(|&late| of(late)).sum::<f64>() / deals.len() as f64
                };
                let chance = mean(&|late| f64::from(late >= new));
                assert!(
                    (chance_of_rise(share(old, before), share(new, after)) - chance).abs() < 1e-12
                );

                let spread = mean(&|late| {
                    (share(late, after).rate() - share(old + new - late, before).rate()).powi(2)
                })
                .sqrt();
                let shift =
                    Shift::over([(share(old, before), share(new, after))].into_iter()).unwrap();
                assert!((shift.noise_floor - 2.0 * spread).abs() < 1e-12);
            }
        }
    }
}
