//! A private tmux server with our plugin, and one real agent that is set up as a user would, against a scripted API.

use std::cell::Cell;
use std::path::PathBuf;

use support::other_api::{Api, Script};
use support::{Home, Server, stdout_of, tools};

/// A command that runs until its gate is opened.
const AWAIT: &str = "#!/bin/sh\nuntil [ -e \"$HOME/gates/$1\" ]; do sleep 0.1; done\n";

pub struct Agent {
    pub name: &'static str,
    /// Writes its configuration, given the API's address.
    pub configure: fn(&Home, &str),
    pub script: Script,
    /// What its screen shows once it takes a prompt.
    pub ready: &'static str,
}

pub struct Lab {
    pub agent: &'static Agent,
    pub server: Server,
    pub project: PathBuf,
    gates: Cell<usize>,
    _api: Api,
}

impl Lab {
    /// `None` means that the test is skipped.
    pub fn new(agent: &'static Agent) -> Option<Self> {
        let lab = Self::unwired(agent)?;
        stdout_of(lab.home().command("claude-status").args(["setup", "--agent", agent.name]));
        Some(lab)
    }

    pub fn unwired(agent: &'static Agent) -> Option<Self> {
        let (node, program) = tools::node_and_agent(agent.name)?;
        let home = Home::new();
        home.link_program("node", &node);
        home.link_program(agent.name, &program);
        home.script("await", AWAIT);
        let api = Api::start(home.folder("gates"), agent.script);
        // Whatever else an agent wants from the network gets a refusal from the scripted API.
        home.set_env("HTTPS_PROXY", api.url());
        home.set_env("NO_PROXY", "127.0.0.1");
        let project = home.folder("project");
        (agent.configure)(&home, &api.url());
        let traces = home.folder("traces");
        let config = format!("set -s escape-time 0\nset -g @claude_trace {}\n", traces.display());
        let server = Server::with_config(&home, &config);
        server.load_plugin();
        Some(Self { agent, server, project, gates: Cell::new(0), _api: api })
    }

    pub fn home(&self) -> &Home {
        self.server.home()
    }

    pub fn new_gate(&self) -> String {
        self.gates.set(self.gates.get() + 1);
        self.gates.get().to_string()
    }

    pub fn open(&self, gate: &str) {
        self.home().write(format!("gates/{gate}"), "");
    }
}
