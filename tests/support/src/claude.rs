//! The real Claude Code, set up in a scratch home to talk to a scripted API.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::api::{self, Api, Reply, Request};
use crate::{Home, Pane, claude_status, repo, tools, wait_for};

const DUMMY_KEY: &str = "sk-ant-dummy-key-for-the-scripted-api";

/// Create it before the tmux server, which takes the home's environment as it starts.
///
/// It puts `claude` on the scratch `PATH`, and serves any number of sessions until it is dropped.
/// The config folder is `~/.claude`, or the home's `CLAUDE_CONFIG_DIR` if that is set by then.
pub struct Claude {
    home: Home,
    api: Api,
}

impl Claude {
    /// Each request gets the first unused reply that matches, or else "Nothing more.".
    pub fn scripted(home: &Home, replies: impl IntoIterator<Item = Reply>) -> Self {
        let (side, in_turns) = replies.into_iter().partition(|reply| reply.side);
        let claude = Self::answering(home, api::script(in_turns));
        claude.api.add_side_replies(side);
        claude
    }

    /// `answer` may block: each request has a thread of its own.
    pub fn answering(home: &Home, answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let claude = Self { home: home.clone(), api: Api::start(home.folder("gates"), answer) };
        claude.set_environment();
        home.link_program("claude", &tools::claude(None));
        for name in ["job", "risky-job"] {
            home.link_program(name, &repo().join("tests/fixtures/job.sh"));
        }
        home.write("project/notes.txt", "Some notes.\n");
        claude.trust(&claude.project());
        claude
            .with_state(json!({
                "hasCompletedOnboarding": true,
                "hasSeenAutoDefaultNudge": true,
                "hasSeenAutoDefaultNotice": true,
                "theme": "dark",
                "customApiKeyResponses": { "approved": [&DUMMY_KEY[DUMMY_KEY.len() - 20..]], "rejected": [] },
            }))
            .with_settings(json!({
                "permissions": { "defaultMode": "default", "allow": ["Bash(job:*)", "Bash(claude:*)", "mcp__demo"] },
            }))
    }

    /// One of the older versions that `scripts/test-tools` installs.
    pub fn with_version(self, version: &str) -> Self {
        self.home.link_program("claude", &tools::claude(Some(version)));
        self
    }

    /// Loads the checkout as a plugin, running the built binary, in what [`Claude::start`] starts.
    pub fn with_plugin(self) -> Self {
        self.home.set_env("CLAUDE_STATUS_BIN", claude_status());
        self.with_plugin_dir(repo())
    }

    /// Adds to `$CLAUDE_ARGS`, which [`Claude::start`] passes, and a test may pass to a `claude` of its own.
    pub fn with_plugin_dir(self, folder: &Path) -> Self {
        // The variable is split at spaces, which the checkout's path may hold.
        let mut args = self.home.env("CLAUDE_ARGS").unwrap_or_default();
        let link = self.home.folder("plugins").join(args.len().to_string());
        std::os::unix::fs::symlink(folder, &link).unwrap();
        args.push(format!(" --plugin-dir={}", link.display()));
        self.home.set_env("CLAUDE_ARGS", args);
        self
    }

    /// Sets top-level keys of settings.json.
    pub fn with_settings(self, keys: Value) -> Self {
        self.set_keys(&self.config_dir().join("settings.json"), keys);
        self
    }

    /// Sets top-level keys of .claude.json, such as `mcpServers`.
    pub fn with_state(self, keys: Value) -> Self {
        self.set_keys(&self.state_file(), keys);
        self
    }

    /// Spares a folder the trust dialog.
    pub fn trust(&self, folder: &Path) {
        self.edit(&self.state_file(), |state| {
            state["projects"][folder.to_str().unwrap()]["hasTrustDialogAccepted"] = true.into();
        });
    }

    /// `~/project`, which is trusted and holds `notes.txt`.
    pub fn project(&self) -> PathBuf {
        self.home.path("project")
    }

    pub fn config_dir(&self) -> PathBuf {
        self.home.env("CLAUDE_CONFIG_DIR").map_or_else(|| self.home.path(".claude"), PathBuf::from)
    }

    /// Types `claude ARGS` at the pane's shell, in the project, and waits for the prompt box.
    #[track_caller]
    pub fn start(&self, pane: &Pane, args: &str) {
        pane.enter("cd ~/project; clear");
        wait_for("an empty screen", || pane.screen(), |screen| screen.trim() == "shell>");
        pane.enter(&format!("claude $CLAUDE_ARGS {args}"));
        let ready = |screen: &String| screen.contains("for shortcuts") || screen.contains("mode on");
        wait_for("Claude Code to start", || pane.screen(), ready);
    }

    /// Lets the replies and jobs that wait for this gate go on, now and from now on.
    pub fn release(&self, gate: &str) {
        self.home.write(format!("gates/{gate}"), "");
    }

    /// The requests of all turns so far, oldest first. Those for titles and the like are left out.
    pub fn requests(&self) -> Vec<Request> {
        self.api.requests()
    }

    fn set_environment(&self) {
        let url = self.api.url();
        self.home.set_env("CLAUDE_CODE_TMPDIR", self.home.path("tmp"));
        for (name, value) in [
            ("ANTHROPIC_API_KEY", DUMMY_KEY),
            ("ANTHROPIC_BASE_URL", &url),
            // Whatever is meant for another host ends at the scripted API too, which refuses it.
            ("HTTPS_PROXY", &url),
            ("NO_PROXY", "127.0.0.1,localhost"),
            ("CLAUDE_CODE_MAX_RETRIES", "1"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
        ] {
            self.home.set_env(name, value);
        }
    }

    fn state_file(&self) -> PathBuf {
        self.home.path(self.home.env("CLAUDE_CONFIG_DIR").unwrap_or_default()).join(".claude.json")
    }

    fn set_keys(&self, file: &Path, keys: Value) {
        let Value::Object(keys) = keys else { panic!("{keys} is not a JSON object") };
        self.edit(file, |json| json.as_object_mut().unwrap().extend(keys));
    }

    fn edit(&self, file: &Path, change: impl FnOnce(&mut Value)) {
        let mut json =
            fs::read(file).map_or_else(|_| json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
        change(&mut json);
        self.home.write(file, json.to_string());
    }
}
