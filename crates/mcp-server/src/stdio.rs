//! Standard input and output, without a thread hop for each message wherever the system allows that.

use tokio::io::{AsyncRead, AsyncWrite};

pub(crate) type Input = Box<dyn AsyncRead + Send + Unpin>;
pub(crate) type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(crate) fn open() -> (Input, Output) {
    // Node, and so most AI apps, gives its children sockets and not pipes.
    #[cfg(unix)]
    if let Ok((input, output)) = sockets() {
        return (Box::new(input), Box::new(output));
    }
    // Fewer turns for a large result. It fails harmlessly on anything but a pipe.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(std::io::stdout(), 1 << 20);
    let (input, output) = rmcp::transport::io::stdio_pipes();
    (Box::new(input), Box::new(output))
}

#[cfg(unix)]
fn sockets() -> std::io::Result<(tokio::net::UnixStream, tokio::net::UnixStream)> {
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::net::UnixStream;

    let socket = |stream: BorrowedFd<'_>| {
        let socket = UnixStream::from(stream.try_clone_to_owned()?);
        socket.local_addr().map(|_| socket)
    };
    let register =
        |socket: UnixStream| socket.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(socket));
    let (input, output) = (socket(std::io::stdin().as_fd())?, socket(std::io::stdout().as_fd())?);
    Ok((register(input)?, register(output)?))
}
