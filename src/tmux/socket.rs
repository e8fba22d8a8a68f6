//! Just enough of a tmux client to run commands, at a tenth of the cost of starting one.
//!
//! The protocol is that of tmux's `tmux-protocol.h`: internal, but at version 8 since 2013.

use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use nix::sys::socket::{AddressFamily, SockFlag, SockType, UnixAddr, connect, socket};

const PROTOCOL: u32 = 8;
const HEADER: usize = 16;
const LARGEST_MESSAGE: usize = 16_384;
const CLIENT_UTF8: u32 = 0x10000;

const VERSION: u32 = 12;
const IDENTIFY_FLAGS: u32 = 100;
const IDENTIFY_TERM: u32 = 101;
const IDENTIFY_TTYNAME: u32 = 102;
const IDENTIFY_DONE: u32 = 106;
const IDENTIFY_CWD: u32 = 108;
const COMMAND: u32 = 200;
const EXIT: u32 = 203;
const WRITE_OPEN: u32 = 303;
const WRITE: u32 = 304;
const WRITE_READY: u32 = 305;

#[derive(Default)]
pub struct Reply {
    pub failed: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Request(UnixStream);

impl Request {
    /// The server runs the commands even if the request is dropped at once, and before those of any later one.
    pub fn send(path: &Path, arguments: &[String], timeout: Duration) -> io::Result<Self> {
        let mut command = (arguments.len() as u32).to_ne_bytes().to_vec();
        for argument in arguments {
            argument.split('\0').for_each(|piece| command.extend_from_slice(piece.as_bytes()));
            command.push(0);
        }
        if HEADER + command.len() > LARGEST_MESSAGE {
            return Err(io::Error::other("the command is longer than tmux's limit of 16 KB"));
        }
        let messages = [
            message(IDENTIFY_FLAGS, &CLIENT_UTF8.to_ne_bytes()),
            message(IDENTIFY_TERM, b"dumb\0"),
            message(IDENTIFY_TTYNAME, b"\0"),
            message(IDENTIFY_CWD, b"/\0"),
            message(IDENTIFY_DONE, b""),
            message(COMMAND, &command),
        ];
        // The time limit comes first: connecting to a stopped server blocks once its backlog is full.
        let mut stream =
            UnixStream::from(socket(AddressFamily::Unix, SockType::Stream, SockFlag::empty(), None)?);
        stream.set_write_timeout(Some(timeout))?;
        // macOS refuses to set this later, once the server has answered and closed its end.
        stream.set_read_timeout(Some(timeout))?;
        connect(stream.as_raw_fd(), &UnixAddr::new(path)?)?;
        stream.write_all(&messages.concat())?;
        Ok(Self(stream))
    }

    /// For a request that stays open: a copy that the programs which we start do not inherit.
    pub fn into_socket(self) -> io::Result<UnixStream> {
        self.0.try_clone()
    }

    /// `None` if the server speaks another version of the protocol, and has run nothing.
    pub fn reply(self) -> io::Result<Option<Reply>> {
        let mut reader = BufReader::new(&self.0);
        let mut reply = Reply::default();
        loop {
            let mut header = [0; HEADER];
            reader.read_exact(&mut header)?;
            // Older servers keep flags in the upper half of the length.
            let mut body = vec![0; (word(&header[4..]) as u16 as usize).saturating_sub(HEADER)];
            reader.read_exact(&mut body)?;
            let (stream, data) = body.split_at(body.len().min(4));
            match word(&header) {
                VERSION => return Ok(None),
                WRITE_OPEN => (&self.0).write_all(&message(WRITE_READY, &[stream, &[0; 4]].concat()))?,
                WRITE if word(stream) == 1 => reply.stdout.extend(data),
                WRITE => reply.stderr.extend(data),
                EXIT => return Ok(Some(Reply { failed: word(&body) != 0, ..reply })),
                _ => {}
            }
        }
    }
}

fn message(kind: u32, body: &[u8]) -> Vec<u8> {
    let header = [kind, (HEADER + body.len()) as u32, PROTOCOL, u32::MAX];
    [header.map(u32::to_ne_bytes).as_flattened(), body].concat()
}

fn word(bytes: &[u8]) -> u32 {
    bytes.first_chunk().map_or(0, |word| u32::from_ne_bytes(*word))
}
