//! Text that is not well-formed Unicode, mended before rmcp reads it and drops the whole message.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use ironhide_engine::limits::TRACE_BYTES;
use ironhide_workbench::well_formed;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

fn mended(json: &[u8]) -> String {
    well_formed(&String::from_utf8_lossy(json)).into_owned()
}

/// The same lines of JSON.
pub(crate) fn mended_lines(input: impl AsyncRead + Unpin + Send + 'static) -> DuplexStream {
    let ((output, mut sink), mut input) = (tokio::io::duplex(64 << 10), BufReader::new(input));
    tokio::spawn(async move {
        let mut line = Vec::new();
        while let Ok(1..) = (&mut input).take(TRACE_BYTES as u64).read_until(b'\n', &mut line).await
        {
            if sink.write_all(mended(&std::mem::take(&mut line)).as_bytes()).await.is_err() {
                break;
            }
        }
    });
    output
}

/// The same request, or None if its body is cut off or past the limit.
pub(crate) async fn mended_request(request: Request) -> Option<Request> {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, TRACE_BYTES).await.ok()?;
    Some(Request::from_parts(head, Body::from(mended(&body))))
}
