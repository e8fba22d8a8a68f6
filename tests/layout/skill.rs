//! The commands that the `panes` skill teaches.

use std::fs;

use support::{Server, on_every_tmux, repo, stdout_of};

use crate::{panes, picture};

#[test]
fn they_run_a_server_beside_claude_and_leave_no_trace() {
    let skill = fs::read_to_string(repo().join("plugin/sessions/skills/panes/SKILL.md")).unwrap();
    let blocks: Vec<_> =
        skill.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let [list, open, start, read, close] = blocks[..] else { panic!("{blocks:?}") };
    on_every_tmux(|home| {
        home.script("npm", "#!/bin/sh\necho listening\nexec sleep 600\n");
        let server = Server::start(home);
        let own = server.pane("%0");
        let before = (picture(&own), own.wait_for_text("shell>"));
        let run = |block: &str| stdout_of(own.command("sh").args(["-ec", block]));

        let id = run(open);
        run(&start.replace("%7", &id));
        server.pane(&id).wait_for_text("listening");
        assert!(run(&read.replace("%7", &id)).contains("listening"));
        assert!(run(list).ends_with(" dev-server"));
        assert_eq!(panes(&own, "#{pane_active}"), ["1", "0"]);
        run(&close.replace("%7", &id));
        assert_eq!((picture(&own), own.screen()), before);
    });
}
