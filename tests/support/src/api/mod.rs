//! A scripted Messages API on loopback.

mod reply;
mod request;
mod wire;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use tiny_http::{Header, Response};

use crate::wait_for;

pub use reply::Reply;
pub use request::Request;

/// Answers each request with the first unused reply whose `on` text is in its news.
pub fn script(replies: Vec<Reply>) -> impl Fn(&Request) -> Reply + Send + Sync {
    let unused = Mutex::new(replies);
    move |request| {
        let news = request.news();
        let mut unused = unused.lock().unwrap();
        match unused.iter().position(|reply| news.contains(&reply.on)) {
            Some(index) if unused[index].repeat => unused[index].clone(),
            Some(index) => unused.remove(index),
            None => Reply::text("Nothing more."),
        }
    }
}

pub struct Api {
    server: Arc<tiny_http::Server>,
    model: Arc<Model>,
}

struct Model {
    answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    /// The unused replies for requests that are no part of a turn.
    side_replies: Mutex<Vec<Reply>>,
    gates: PathBuf,
    received: Mutex<Vec<Request>>,
}

impl Api {
    /// A gate is released when a file of its name exists in `gates`.
    pub fn start(gates: PathBuf, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let model = Arc::new(Model {
            answer: Box::new(answer),
            side_replies: Mutex::default(),
            gates,
            received: Mutex::default(),
        });
        let api = Self { server: server.clone(), model: model.clone() };
        thread::spawn(move || {
            for exchange in server.incoming_requests() {
                let model = model.clone();
                thread::spawn(move || model.serve(exchange));
            }
        });
        api
    }

    /// Each answers the first request outside a turn whose whole body holds its `on` text.
    pub fn add_side_replies(&self, replies: Vec<Reply>) {
        self.model.side_replies.lock().unwrap().extend(replies);
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.model.received.lock().unwrap().clone()
    }
}

impl Drop for Api {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Model {
    fn serve(&self, mut exchange: tiny_http::Request) -> io::Result<()> {
        match exchange.url().split('?').next() {
            Some("/v1/messages") => {}
            Some("/v1/messages/count_tokens") => {
                return respond(exchange, 200, &json!({ "input_tokens": 100 }));
            }
            _ => return respond(exchange, 404, &wire::error(404)),
        }
        let request = Request { body: serde_json::from_str(&io::read_to_string(exchange.as_reader())?)? };
        let reply = if request.is_part_of_a_turn() {
            self.received.lock().unwrap().push(request.clone());
            (self.answer)(&request)
        } else {
            let mut unused = self.side_replies.lock().unwrap();
            let found = unused.iter().position(|reply| request.body.to_string().contains(&reply.on));
            found.map_or_else(|| Reply::text(r#"{"title": "Demo task"}"#), |index| unused.remove(index))
        };
        match reply.error {
            Some(status) => {
                if let Some(gate) = &reply.hold {
                    wait_for("the gate of an error", || self.gates.join(gate).exists(), |open| *open);
                }
                let mut response = json_response(status, &wire::error(status));
                for (name, value) in &reply.headers {
                    let in_seconds =
                        value.strip_prefix("now+").map(|seconds| seconds.parse::<u64>().unwrap());
                    let time = in_seconds.map(|seconds| UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds);
                    let value = time.map_or(value.clone(), |time| time.to_string());
                    response.add_header(Header::from_bytes(name.as_str(), value).unwrap());
                }
                exchange.respond(response)
            }
            None if request.body["stream"] == true => {
                wire::stream(&mut exchange.into_writer(), &request, &reply, &self.gates)
            }
            None => respond(exchange, 200, &wire::whole_message(&request, &reply)),
        }
    }
}

fn respond(exchange: tiny_http::Request, status: u16, body: &Value) -> io::Result<()> {
    exchange.respond(json_response(status, body))
}

fn json_response(status: u16, body: &Value) -> Response<io::Cursor<Vec<u8>>> {
    let json = Header::from_bytes("Content-Type", "application/json").unwrap();
    Response::from_string(body.to_string()).with_status_code(status).with_header(json)
}
