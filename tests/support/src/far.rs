//! A shell that cannot reach the tmux which shows it: behind a real `ssh`, or in a sandbox.

use std::io::{self, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::tools::binaries;
use crate::{Home, Pane, repo, stdout_of, wait_for};

const SSHD: &str = "/usr/sbin/sshd";
const BWRAP: &str = "/usr/bin/bwrap";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Ssh,
    /// The far side runs a tmux of its own, without the tmux plugin.
    SshAndTmux,
    /// `bwrap`, with its own /tmp, `~/.claude` and process ids.
    Sandbox,
    /// The same, but it shares `~/.claude`.
    SandboxWithSharedConfig,
}

/// Holds the `sshd`, if there is one.
pub struct Far(Option<Child>);

impl Link {
    /// Call it first. For ssh it moves this thread, and all that it starts, to a network of their own.
    /// False means that the test is skipped.
    pub fn prepare(self) -> bool {
        let is_ssh = matches!(self, Self::Ssh | Self::SshAndTmux);
        let program = if is_ssh { SSHD } else { BWRAP };
        if !Path::new(program).exists() {
            let is_required = cfg!(target_os = "linux") && env::var_os("GITHUB_ACTIONS").is_none();
            assert!(!is_required || env::var("CI").as_deref() != Ok("true"), "{program} is missing");
            let _ = writeln!(io::stderr(), "skipping what needs {program}");
            return false;
        }
        let is_allowed = if is_ssh { enter_own_network() } else { can_make_sandbox() };
        if !is_allowed {
            let _ = writeln!(io::stderr(), "skipping {self:?}: this user may not make namespaces");
        }
        is_allowed
    }

    /// Leaves the pane at the far shell's prompt. That shell has the home's variables.
    pub fn open(self, pane: &Pane) -> Far {
        let home = pane.server().home();
        write_far_shell(home);
        let (far, command) = match self {
            Self::Ssh => (start_sshd(home), ssh(home, "")),
            Self::SshAndTmux => {
                home.write("far.conf", "set -g status off\nset -g escape-time 0\nset -g default-command 'PS1=\"shell> \" exec bash --noprofile --norc'");
                (start_sshd(home), ssh(home, "tmux -u -L far -f far.conf new-session"))
            }
            Self::Sandbox | Self::SandboxWithSharedConfig => (Far(None), self.bwrap(home)),
        };
        home.script("go-far", &format!("#!/bin/sh\nexec {command}"));
        pane.enter("go-far");
        let ask = || {
            pane.enter("echo \"at $FAR\"");
            std::thread::sleep(std::time::Duration::from_millis(300));
            pane.screen()
        };
        wait_for("the far shell", ask, |screen| screen.contains("at the far side"));
        far
    }

    fn bwrap(self, home: &Home) -> String {
        let root = home.root().display();
        let mut command = format!(
            "{BWRAP} --unshare-pid --die-with-parent --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp"
        );
        for folder in [repo(), &binaries()] {
            command += &format!(" --ro-bind '{0}' '{0}'", folder.display());
        }
        command += &format!(" --bind {root} {root} --tmpfs {root}/tmp");
        if self == Self::Sandbox {
            fs::rename(home.folder(".claude"), home.path("far-config")).unwrap();
            command += &format!(" --bind {root}/far-config {}", home.folder(".claude").display());
        }
        command + " far-shell"
    }
}

impl Drop for Far {
    fn drop(&mut self) {
        if let Some(sshd) = &mut self.0 {
            let _ = sshd.kill();
            let _ = sshd.wait();
        }
    }
}

/// It keeps only `TERM` of the variables that it is given, and runs its arguments or else a shell.
fn write_far_shell(home: &Home) {
    let command = home.command("sh");
    let variables = command.get_envs().filter(|(name, _)| *name != "TERM");
    let words = variables.map(|(name, value)| format!("'{}={}' ", name.display(), value.unwrap().display()));
    let script = format!(
        "#!/bin/sh\ncd {}\n[ $# != 0 ] || set -- bash --noprofile --norc\n\
         exec env -i {} TERM=\"$TERM\" FAR='the far side' sh -c 'PS1=\"shell> \" exec \"$@\"' sh \"$@\"",
        home.root().display(),
        words.collect::<String>(),
    );
    home.script("far-shell", &script);
}

fn ssh(home: &Home, arguments: &str) -> String {
    let root = home.root().display();
    format!(
        "ssh -t -F /dev/null -i {root}/ssh/user -o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes \
         -o UserKnownHostsFile={root}/ssh/known_hosts 127.0.0.1 {root}/bin/far-shell {arguments}"
    )
}

fn start_sshd(home: &Home) -> Far {
    let folder = home.folder("ssh");
    for key in ["host", "user"] {
        stdout_of(home.command("ssh-keygen").args(["-qt", "ed25519", "-N", "", "-f"]).arg(folder.join(key)));
    }
    let host_key = fs::read_to_string(folder.join("host.pub")).unwrap();
    home.write("ssh/known_hosts", format!("127.0.0.1 {host_key}"));
    let config = format!(
        "ListenAddress 127.0.0.1\nHostKey {0}/host\nAuthorizedKeysFile {0}/user.pub\nPidFile none\nStrictModes no\n\
         AuthenticationMethods publickey\nPermitUserRC no\nPrintLastLog no\nSetEnv HOME={0}\n",
        folder.display(),
    );
    let config = home.write("ssh/config", config);
    // It needs /run/sshd, and notes each login, so it gets folders of its own for both.
    let script = format!(
        "mount -t tmpfs none /run && mount -t tmpfs none /var/log && mkdir -m 755 /run/sshd && exec {SSHD} -D -f \"$0\""
    );
    let mut sshd = home.command("unshare");
    let far = Far(Some(
        sshd.args(["--mount", "sh", "-c", &script]).arg(config).stdin(Stdio::null()).spawn().unwrap(),
    ));
    let _ = wait_for("sshd", || TcpStream::connect("127.0.0.1:22"), Result::is_ok);
    far
}

#[cfg(target_os = "linux")]
fn enter_own_network() -> bool {
    let has_entered = nix::sched::unshare(nix::sched::CloneFlags::CLONE_NEWNET).is_ok();
    if has_entered {
        stdout_of(Command::new("/bin/ip").args(["link", "set", "lo", "up"]));
    }
    has_entered
}

#[cfg(not(target_os = "linux"))]
fn enter_own_network() -> bool {
    false
}

fn can_make_sandbox() -> bool {
    let arguments = ["--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc", "true"];
    Command::new(BWRAP).args(arguments).output().is_ok_and(|output| output.status.success())
}
