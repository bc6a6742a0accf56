//! The throwaway certificate that the proxy shows for every host.

use std::sync::{Arc, LazyLock};

use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

/// It signs itself and its key is never written, so there is nothing that anyone could come to trust.
pub(super) static TLS: LazyLock<Arc<ServerConfig>> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["ironhide.example".to_owned()])
        .expect("the system has randomness");
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "it guards nothing, so it needs no post-quantum algorithm")]
    let provider = rustls::crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .and_then(|it| {
            it.with_no_client_auth().with_single_cert(vec![made.cert.into()], key.into())
        });
    Arc::new(config.expect("ring made the key"))
});
