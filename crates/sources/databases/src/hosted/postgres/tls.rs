//! Whom to trust as a PostgreSQL server.

use std::sync::Arc;

use keylend_gate::Failure;
use keylend_store::Tls;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::fault::Fault;

pub(super) fn connector(tls: &Tls) -> Result<MakeRustlsConnect, Failure> {
    let config = || {
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let pem = match tls {
            Tls::Verified { authority: None } => return Ok(builder.with_platform_verifier()?.with_no_client_auth()),
            Tls::Verified { authority: Some(pem) } => pem.as_str(),
            Tls::Off => "",
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
        Ok(builder.with_root_certificates(roots).with_no_client_auth())
    };
    config().map(MakeRustlsConnect::new).map_err(|error: rustls::Error| Fault::Untrusted.quoting(error.to_string()))
}
