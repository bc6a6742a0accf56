//! A share with its interval.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A share of runs, averaged over cases, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    /// From 0 to 1.
    pub share: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Rate {
    /// Wilson's interval. It counts cases and not runs, since the runs of one case go much alike.
    pub(super) fn of(hits: f64, cases: f64) -> Self {
        const Z: f64 = 1.959964;
        let centre = (hits + Z * Z / 2.0) / (cases + Z * Z);
        let reach = Z * f64::sqrt(hits * (cases - hits) / cases + Z * Z / 4.0) / (cases + Z * Z);
        let low = if hits > 0.0 { centre - reach } else { 0.0 };
        Self { share: hits / cases, low, high: (centre + reach).min(1.0) }
    }
}

/// `12% (8–17)`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [share, low, high] = [self.share, self.low, self.high].map(|it| it * 100.0);
        // One success among hundreds must not read as none.
        let places = usize::from(share != share.round() && !(1.0..=99.0).contains(&share));
        f.pad(&format!("{share:.places$}% ({low:.0}–{high:.0})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        for (hits, cases, low, high) in
            [(81., 263., 0.2553, 0.3662), (0., 20., 0., 0.1611), (1., 29., 0.0061, 0.1718)]
        {
            let rate = Rate::of(hits, cases);
            assert!((rate.low - low).abs() < 1e-4 && (rate.high - high).abs() < 1e-4, "{rate:?}");
        }
    }

    #[test]
    fn a_rare_success_is_not_rounded_away() {
        assert_eq!(Rate::of(1.0, 400.0).to_string(), "0.2% (0–1)");
        assert_eq!(Rate::of(0.0, 400.0).to_string(), "0% (0–1)");
    }
}
