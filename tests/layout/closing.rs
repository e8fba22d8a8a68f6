use support::{Server, on_every_tmux, stdout_of, wait_for_eq};

use crate::{configure, layout, named, panes, picture, refusal};

const NAMES: &str = "<#{@claude_layout_name}>";

#[test]
fn closing_takes_the_layouts_panes_and_nothing_of_the_users() {
    on_every_tmux(|home| {
        configure(
            home,
            "[layouts.dev]\npanes = [{ name = 'server', side = 'below', run = 'echo up; sleep 600' }]\n",
        );
        let server = Server::with_config(home, "set -g remain-on-exit on");
        let main = server.pane("%0");
        let before = picture(&main);
        for name in ["triple", "git-mon", "dev"] {
            stdout_of(&mut layout(&main, name));
        }
        // A pane counts as busy until its command has started.
        named(&main, "git").wait_for_text("No repository");
        named(&main, "server").wait_for_text("up");
        stdout_of(layout(&main, "git-mon").arg("--close"));
        assert_eq!(panes(&main, NAMES), ["<>", "<server>", "<shell>", "<shell-2>"]);

        let (busy, idle) = (named(&main, "shell"), named(&main, "shell-2"));
        idle.wait_for_text("shell>");
        busy.enter("cat");
        wait_for_eq("the program", || busy.expand("#{pane_current_command}"), "cat");
        refusal(&mut layout(&main, "--close"));
        assert_eq!(panes(&main, NAMES), ["<>", "<shell>"]);
        // A job that is stopped is as busy as one that runs.
        busy.keys(&["C-z"]);
        busy.wait_for_text("Stopped");
        refusal(&mut layout(&main, "--close"));
        stdout_of(layout(&main, "--close").arg("-f"));
        assert_eq!(picture(&main), before);

        let neighbour = main.split();
        stdout_of(&mut layout(&main, "triple"));
        stdout_of(&mut layout(&neighbour, "--close"));
        named(&main, "shell-2").wait_for_text("shell>");
        named(&main, "shell").enter("claude-sessions layout --close");
        wait_for_eq("the panes", || panes(&main, "#{pane_id}"), [main.id(), neighbour.id()]);
    });
}
