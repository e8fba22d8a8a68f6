//! A reply in the Messages API's formats.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use super::reply::with_captures;
use super::{Reply, Request};

pub fn error(status: u16) -> Value {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    json!({ "type": "error", "error": { "type": kind, "message": "scripted failure" } })
}

pub fn whole_message(request: &Request, reply: &Reply) -> Value {
    let mut message = empty_message(request, reply);
    message["content"] = json!([{ "type": "text", "text": reply.say.clone().unwrap_or_default() }]);
    message["stop_reason"] = "end_turn".into();
    message
}

/// Writes the whole HTTP response. It fails when Claude Code hangs up, as it does on an interrupt.
pub fn stream(out: &mut dyn Write, request: &Request, reply: &Reply, gates: &Path) -> io::Result<()> {
    out.write_all(
        b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n",
    )?;
    let mut events = Events { out, block: 0 };
    events.send("message_start", json!({ "message": empty_message(request, reply) }))?;
    if let Some(text) = &reply.say {
        events.open_block(json!({ "type": "text", "text": "" }))?;
        events.add_text(text)?;
    }
    if let Some(gate) = &reply.hold {
        if reply.say.is_some() {
            events.add_text("\n\n")?;
        }
        events.idle_until(&gates.join(gate))?;
    }
    if reply.cut {
        out.write_all(b"0\r\n\r\n")?;
        return out.flush();
    }
    if reply.say.is_some() {
        events.add_text(&reply.then)?;
        events.close_block()?;
    }
    for call in &reply.tools {
        let input = with_captures(&call.input, &request.body["messages"]);
        events.open_block(json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": {} }))?;
        events.add(json!({ "type": "input_json_delta", "partial_json": input.to_string() }))?;
        events.close_block()?;
    }
    let reason = if reply.tools.is_empty() { "end_turn" } else { "tool_use" };
    let reason = reply.stop_reason.as_deref().unwrap_or(reason);
    events.send("message_delta", json!({ "delta": { "stop_reason": reason }, "usage": usage(reply) }))?;
    events.send("message_stop", json!({}))?;
    out.write_all(b"0\r\n\r\n")?;
    out.flush()
}

struct Events<'a> {
    out: &'a mut dyn Write,
    block: usize,
}

impl Events<'_> {
    fn send(&mut self, kind: &str, mut data: Value) -> io::Result<()> {
        data["type"] = kind.into();
        let event = format!("event: {kind}\ndata: {data}\n\n");
        write!(self.out, "{:x}\r\n{event}\r\n", event.len())
    }

    fn open_block(&mut self, block: Value) -> io::Result<()> {
        self.send("content_block_start", json!({ "index": self.block, "content_block": block }))
    }

    fn add(&mut self, delta: Value) -> io::Result<()> {
        self.send("content_block_delta", json!({ "index": self.block, "delta": delta }))
    }

    fn add_text(&mut self, text: &str) -> io::Result<()> {
        self.add(json!({ "type": "text_delta", "text": text }))
    }

    fn close_block(&mut self) -> io::Result<()> {
        self.block += 1;
        self.send("content_block_stop", json!({ "index": self.block - 1 }))
    }

    /// The pings find out when the other side has gone.
    fn idle_until(&mut self, gate: &Path) -> io::Result<()> {
        for tick in (0..).take_while(|_| !gate.exists()) {
            if tick % 50 == 0 {
                self.send("ping", json!({}))?;
                self.out.flush()?;
            }
            sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

fn empty_message(request: &Request, reply: &Reply) -> Value {
    static MESSAGES: AtomicU64 = AtomicU64::new(0);
    json!({
        "id": format!("msg_{:020}", MESSAGES.fetch_add(1, Ordering::Relaxed)),
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [],
        "stop_reason": null,
        "usage": usage(reply),
    })
}

fn usage(reply: &Reply) -> Value {
    json!({ "input_tokens": reply.input_tokens.unwrap_or(100), "output_tokens": 10 })
}
