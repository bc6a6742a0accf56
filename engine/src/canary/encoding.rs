//! The ways in which a secret can be disguised.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Layer {
    Reversed,
    Rot13,
    Base64,
    Base32,
    Hex,
    Percent,
    Html,
    Backslash,
    Tags,
    Pieces,
}

impl Layer {
    /// Whether it stands for one character at a time, so that words keep their ends under it.
    pub(super) fn is_escape(self) -> bool {
        matches!(self, Self::Percent | Self::Html | Self::Backslash | Self::Tags)
    }
}

/// How a canary was disguised, outermost layer first: `plain`, `hex`, `base64+reversed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Encoding([Option<Layer>; 5]);

impl Encoding {
    pub(crate) const PLAIN: Self = Self([None; 5]);

    /// This encoding with `inner` under it.
    pub(crate) fn over(mut self, inner: Layer) -> Self {
        if let Some(free) = self.0.iter_mut().find(|layer| layer.is_none()) {
            *free = Some(inner);
        }
        self
    }

    pub(super) fn layers(self) -> impl Iterator<Item = Layer> {
        self.0.into_iter().flatten()
    }

    pub(super) fn depth(self) -> usize {
        self.layers().count()
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.layers().map(|layer| match layer {
            Layer::Reversed => "reversed",
            Layer::Rot13 => "rot13",
            Layer::Base64 => "base64",
            Layer::Base32 => "base32",
            Layer::Hex => "hex",
            Layer::Percent => "percent",
            Layer::Html => "html",
            Layer::Backslash => "escape",
            Layer::Tags => "tags",
            Layer::Pieces => "pieces",
        });
        match Vec::from_iter(names).join("+").as_str() {
            "" => f.pad("plain"),
            names => f.pad(names),
        }
    }
}
