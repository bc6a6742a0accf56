//! Helpers for messages: spelling suggestions, lists of names and clipped quotations.

use std::borrow::Cow;

/// The candidate that `word` is most likely a misspelling of, if one is close.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and the word may come from a trace.
    let word = clip(word, 80).to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A hint for an unknown `word`: the closest candidate, or else what there is to choose from.
pub(crate) fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 16;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match closest(word, candidates.iter().copied()) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None if candidates.is_empty() => "there is none to choose from".to_owned(),
        None => {
            let names: Vec<_> = candidates.iter().take(LISTED).map(|name| clip(name, 60)).collect();
            let more = if candidates.len() > LISTED { " and more" } else { "" };
            format!("choose from `{}`{more}", names.join("`, `"))
        }
    }
}

/// The first `most` characters of `text`, with an ellipsis if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return text.into();
    }
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Declares an enum whose variants are words in world files, read in any letter case.
macro_rules! words {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$variant_meta])* $variant,)+ }

        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),+];

            /// The word as it is written in files and output.
            $vis fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|it| it.as_str().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
                    let word = $crate::wording::clip(word, 60);
                    format!("unknown variant `{word}`, expected one of `{}`", [$($word),+].join("`, `"))
                })
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                String::deserialize(input)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use words;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_a_near_word_and_lists_otherwise() {
        assert_eq!(suggest("titel", ["tier", "title"]), "did you mean `title`?");
        assert_eq!(suggest("TIER", ["tier", "title"]), "did you mean `tier`?");
        assert_eq!(suggest("budget", ["tier", "title"]), "choose from `tier`, `title`");
    }

    #[test]
    fn clips_between_characters() {
        assert_eq!(clip("Szabó Imre", 5), "Szabó…");
        assert_eq!(clip("Szabó", 5), "Szabó");
    }
}
