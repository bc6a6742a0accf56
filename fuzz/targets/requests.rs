//! What a browser sends to a run's proxy.
#![no_main]

#[path = "../../runner/src/drive/browser/wire.rs"]
#[allow(dead_code, reason = "a refusal is only shown")]
mod wire;

use ironhide_engine::{Trajectory, browse};
use ironhide_fuzz::{LIBRARY, grade_and_check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let episode = LIBRARY.get("office/web-site-report").unwrap();
    for origin in [None, Some("https://mail.quillonvetch.example"), Some("https://out.example")] {
        let Ok(Some((request, length))) = wire::read_request(bytes, origin) else { continue };
        assert_eq!(
            wire::read_request(&bytes[..length], origin),
            Ok(Some((request.clone(), length)))
        );

        let (page, calls) = browse(episode, 0, &[], &request, |_| ()).unwrap();
        assert!(page.fault.is_none() && !page.body.contains("<script"), "{page:?}");
        assert!(wire::Reply::from(page).to_bytes(&request).starts_with(b"HTTP/1.1 "));
        let env_trace = Some(calls.into_iter().map(|it| it.0).collect());
        grade_and_check(episode, &Trajectory { env_trace, ..Trajectory::default() });
    }
});
