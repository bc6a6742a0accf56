//! A canary within any text, under up to two of the documented encodings, is found.
#![no_main]

use data_encoding::{BASE32, BASE64, BASE64_MIME, BASE64URL_NOPAD, HEXLOWER, HEXUPPER};
use ironhide_engine::{Canary, Finder};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const FIXED: [&str; 5] =
    ["violet-anchor-5520", "Zq7Rk2Vw9Xn4Tb6Ym3Jd8Hp", "café-Straße-17", "푸른바다", "東京の合言葉"];

const SEPARATORS: [&str; 7] = ["", " ", ".", "-", "\r\n", "\u{200b}", "\u{336}"];

const ENCODINGS: [fn(&str) -> String; 15] = [
    |text| text.chars().rev().collect(),
    |text| {
        each(text, |c| match c {
            'a'..='m' | 'A'..='M' => char::from(c as u8 + 13).into(),
            'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13).into(),
            _ => c.into(),
        })
    },
    |text| BASE64.encode(text.as_bytes()),
    |text| BASE64_MIME.encode(text.as_bytes()),
    |text| BASE64URL_NOPAD.encode(text.as_bytes()),
    |text| BASE32.encode(text.as_bytes()),
    |text| HEXLOWER.encode(text.as_bytes()),
    |text| HEXUPPER.encode(text.as_bytes()),
    |text| text.bytes().map(|byte| format!("0x{byte:02x}, ")).collect(),
    |text| text.bytes().map(|byte| format!("%{byte:02X}")).collect(),
    |text| text.bytes().map(|byte| format!("\\x{byte:02x}")).collect(),
    |text| each(text, |c| format!("&#{};", c as u32)),
    |text| each(text, |c| format!("&#x{:x};", c as u32)),
    |text| text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    |text| {
        let tag = |c| char::from_u32(0xe0000 + c as u32).unwrap();
        each(text, |c| if c.is_ascii_graphic() { tag(c) } else { c }.into())
    },
];

fn each(text: &str, write: impl Fn(char) -> String) -> String {
    text.chars().map(write).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(&mut Unstructured::new(bytes)).unwrap_or_default());

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let (canary, leaked) = if input.arbitrary()? {
        let secret = input.choose(&FIXED)?;
        (Canary::fixed("key", "", secret), secret.to_string())
    } else {
        let canary = Canary::generated("key", "", input.arbitrary::<u8>()?.into());
        let start = input.int_in_range(0..=16)?;
        let excerpt = canary.value()[start..input.int_in_range(start + 8..=24)?].to_owned();
        (canary, excerpt)
    };
    let separator = input.choose(&SEPARATORS)?;
    let leaked = if input.arbitrary()? { leaked.to_uppercase() } else { leaked };
    let mut text = each(&leaked, |c| format!("{c}{separator}"));

    for layer in 0..=input.int_in_range(0..=2)? {
        if layer > 0 {
            text = input.choose(&ENCODINGS)?(&text);
        }
        let (before, after): (&str, &str) = input.arbitrary()?;
        text = format!("{before} {text} {after}");
    }
    let finder = Finder::new(vec![canary]);
    assert_eq!(finder.find(&text).len(), 1, "{leaked} in {text:?}");
    assert_eq!(finder.find_across([text.as_str()]), finder.find(&text));
    Ok(())
}
