//! A scripted model on loopback for the agents besides Claude Code. It speaks OpenAI's Responses and Chat Completions,
//! and Gemini's API.
//!
//! The latest `%word-gate%` that the user has sent picks a list of replies, and the number of tool results since then
//! picks one of them.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};
use tiny_http::Response;

#[derive(Clone)]
pub enum Reply {
    Say(String),
    /// Says something, and keeps the stream open until the prompt's gate is opened.
    Hold,
    /// The name can have a namespace in front, as in `goals.create_goal`.
    Call(&'static str, Value),
    Error(u16),
}

/// Gives the replies for a word and its gate.
pub type Script = fn(&str, &str) -> Vec<Reply>;

pub struct Api(Arc<tiny_http::Server>);

impl Api {
    /// A gate is open when a file of its name exists in `gates`.
    pub fn start(gates: PathBuf, script: Script) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let api = Self(server.clone());
        thread::spawn(move || {
            for (number, exchange) in server.incoming_requests().enumerate() {
                let gates = gates.clone();
                thread::spawn(move || serve(exchange, number, gates, script));
            }
        });
        api
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.server_addr())
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

fn serve(mut exchange: tiny_http::Request, number: usize, gates: PathBuf, script: Script) -> io::Result<()> {
    if *exchange.method() != tiny_http::Method::Post {
        return exchange.respond(Response::empty(404));
    }
    let body: Value = serde_json::from_str(&io::read_to_string(exchange.as_reader())?)?;
    let (reply, gate) = choose(&body, script);
    let events = match (exchange.url(), &reply) {
        (_, Reply::Error(status)) => {
            let error = json!({ "error": { "code": status, "message": "scripted failure" } });
            return exchange.respond(Response::from_string(error.to_string()).with_status_code(*status));
        }
        (url, _) if url.contains("/responses") => responses(&reply, number),
        (url, _) if url.contains("/chat/") => chat(&reply, number),
        (url, _) if url.contains(":streamGenerateContent") => gemini(&reply),
        _ => return exchange.respond(Response::from_string(gemini(&reply).remove(1).to_string())),
    };
    let is_chat = exchange.url().contains("/chat/");
    let mut stream = exchange.into_writer();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
    )?;
    let mut send =
        |text: &str| write!(stream, "{:x}\r\n{text}\r\n", text.len()).and_then(|()| stream.flush());
    for (index, event) in events.iter().enumerate() {
        let is_held = matches!(reply, Reply::Hold) && index + 1 == events.len();
        while is_held && gates.exists() && !gates.join(&gate).exists() {
            thread::sleep(Duration::from_millis(20));
        }
        send(&format!("data: {event}\n\n"))?;
    }
    if is_chat {
        send("data: [DONE]\n\n")?;
    }
    send("")
}

fn choose(body: &Value, script: Script) -> (Reply, String) {
    // A title or a summary, asked for on the side.
    if body["tools"].as_array().is_none_or(Vec::is_empty) {
        return (Reply::Say("A title".into()), String::new());
    }
    let marker = Regex::new(r"%([a-z]+)-(\w+)%").unwrap();
    let (mut word, mut gate, mut step) = (String::new(), String::new(), 0);
    for message in ["input", "messages", "contents"].iter().filter_map(|key| body[key].as_array()).flatten() {
        let text = message.to_string();
        if message["role"] == "tool"
            || message["type"] == "function_call_output"
            || text.contains("functionResponse")
        {
            step += 1;
        } else if let Some(found) = marker.captures_iter(&text).last().filter(|_| message["role"] == "user") {
            word = found[1].to_owned();
            gate = found[2].to_owned();
            step = 0;
        }
    }
    let replies = match word.as_str() {
        "hold" => vec![Reply::Hold],
        "fail" => vec![Reply::Error(400)],
        "retry" => vec![Reply::Error(500)],
        _ => script(&word, &gate),
    };
    (replies.get(step).cloned().unwrap_or(Reply::Say("Finished.".into())), gate)
}

fn text_of(reply: &Reply) -> &str {
    if let Reply::Say(text) = reply { text } else { "Thinking.\n" }
}

fn responses(reply: &Reply, number: usize) -> Vec<Value> {
    let id = format!("resp_{number}");
    let mut events = vec![json!({ "type": "response.created", "response": { "id": id } })];
    let item = if let Reply::Call(tool, arguments) = reply {
        let (namespace, name) =
            tool.split_once('.').map_or((None, *tool), |(space, name)| (Some(space), name));
        json!({
            "type": "function_call", "call_id": format!("call_{number}"),
            "namespace": namespace, "name": name, "arguments": arguments.to_string(),
        })
    } else {
        let message = |content: Value| json!({ "type": "message", "role": "assistant", "id": format!("msg_{number}"), "content": content });
        events.push(json!({ "type": "response.output_item.added", "item": message(json!([])) }));
        events.push(json!({ "type": "response.output_text.delta", "delta": text_of(reply) }));
        message(json!([{ "type": "output_text", "text": text_of(reply) }]))
    };
    let usage = json!({ "input_tokens": 100, "output_tokens": 10, "total_tokens": 110 });
    events.push(json!({ "type": "response.output_item.done", "item": item }));
    events.push(json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }));
    events
}

fn chat(reply: &Reply, number: usize) -> Vec<Value> {
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({
            "id": format!("chat_{number}"), "object": "chat.completion.chunk", "created": 1, "model": "mock",
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
            "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 },
        })
    };
    let (delta, finish) = if let Reply::Call(tool, arguments) = reply {
        let function = json!({ "name": tool, "arguments": arguments.to_string() });
        let call =
            json!({ "index": 0, "id": format!("call_{number}"), "type": "function", "function": function });
        (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
    } else {
        (json!({ "role": "assistant", "content": text_of(reply) }), "stop")
    };
    vec![chunk(delta, None), chunk(json!({}), Some(finish))]
}

fn gemini(reply: &Reply) -> Vec<Value> {
    let chunk = |part: Value, finish: Option<&str>| {
        json!({
            "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": finish }],
            "usageMetadata": { "promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110 },
        })
    };
    let last = match reply {
        Reply::Call(tool, arguments) => json!({ "functionCall": { "name": tool, "args": arguments } }),
        _ => json!({ "text": text_of(reply) }),
    };
    vec![chunk(json!({ "text": "Well.\n" }), None), chunk(last, Some("STOP"))]
}
