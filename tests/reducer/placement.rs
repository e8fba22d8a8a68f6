//! Which pane shows which session.

use claude_status::agent::{BackgroundSession, Viewer};
use claude_status::badge::placement::Claim::{Away, Headless, Interactive, Job, Scripts};
use claude_status::badge::placement::{Claim, Facts, Place, shown_in, viewed_session};
use claude_status::tmux::PaneId;

fn in_pane(pane: u32, claim: Claim) -> Facts {
    Facts { claim, runs_in: Some(PaneId(pane)), attached_in: Vec::new(), is_attached_elsewhere: false }
}

fn background(attached_in: &[u32], is_attached_elsewhere: bool) -> Facts {
    let attached_in = attached_in.iter().copied().map(PaneId).collect();
    Facts { claim: Interactive, runs_in: None, attached_in, is_attached_elsewhere }
}

/// What is the case, its sessions, those that pane 1 shows, and those that no pane shows.
type Row = (&'static str, Vec<Facts>, &'static [usize], &'static [usize]);

#[test]
fn a_pane_shows_the_sessions_with_the_strongest_claim() {
    #[rustfmt::skip]
    let table: [Row; 11] = [
        ("one agent",                    vec![in_pane(1, Interactive)],                          &[0],    &[]),
        ("one in another pane",          vec![in_pane(2, Interactive)],                          &[],     &[]),
        ("two in one editor",            vec![in_pane(1, Interactive), in_pane(1, Interactive)], &[0, 1], &[]),
        ("one suspended, one typed to",  vec![in_pane(1, Away), in_pane(1, Interactive)],        &[1],    &[]),
        ("print mode beside an agent",   vec![in_pane(1, Headless), in_pane(1, Interactive)],    &[1],    &[]),
        ("print mode beside a job",      vec![in_pane(1, Headless), in_pane(1, Job)],            &[1],    &[]),
        ("print mode after a script",    vec![in_pane(1, Scripts), in_pane(1, Headless)],        &[1],    &[]),
        ("parked, and back in it",       vec![in_pane(1, Away), background(&[1], false)],        &[1],    &[]),
        ("parked, and in the list",      vec![in_pane(1, Away), background(&[], false)],         &[0],    &[1]),
        ("attached in two panes",        vec![background(&[2, 1], false)],                       &[0],    &[]),
        ("attached in another terminal", vec![background(&[], true)],                            &[],     &[]),
    ];
    for (case, sessions, in_first_pane, paneless) in table {
        let shown =
            |place| shown_in(place, (0..sessions.len()).collect(), |position| sessions[*position].clone());
        assert_eq!(shown(Place::Pane(PaneId(1))), in_first_pane, "{case}");
        assert_eq!(shown(Place::Paneless), paneless, "{case}");
    }
}

#[test]
fn a_viewer_is_matched_only_on_evidence() {
    let job = |id: &str, is_attached, attached_since| BackgroundSession {
        id: id.into(),
        name: Some(format!("name-{id}")),
        is_attached,
        attached_since,
    };
    let viewer = |asked_for: Option<&str>, parked_job: Option<&str>| Viewer {
        pid: 1,
        since: 100_000,
        asked_for: asked_for.map(String::from),
        parked_job: parked_job.map(String::from),
    };
    let both_watched = || vec![job("aa", true, None), job("bb", true, None)];
    #[rustfmt::skip]
    let table = [
        ("nothing is watched",      viewer(None, Some("aa")),     vec![job("aa", false, None)],                                  None),
        ("the only one watched",    viewer(None, Some("aa")),     vec![job("aa", false, None), job("bb", true, None)],           Some(1)),
        ("asked for by id",         viewer(Some("bb"), None),     both_watched(),                                                Some(1)),
        ("asked for by name",       viewer(Some("name-aa"), None), both_watched(),                                               Some(0)),
        ("watched since it came",   viewer(None, Some("aa")),     vec![job("aa", true, Some(5)), job("bb", true, Some(100_040))], Some(1)),
        ("the one that it parked",  viewer(None, Some("bb")),     both_watched(),                                                Some(1)),
        ("nothing says which",      viewer(None, None),           both_watched(),                                                None),
    ];
    for (case, viewer, jobs, expected) in table {
        assert_eq!(viewed_session(&viewer, &jobs), expected, "{case}");
    }
}
