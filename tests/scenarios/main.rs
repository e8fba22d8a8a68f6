//! The badge, on the real Claude Code: one test for each file in `scripts/`. docs/testing.md has the format.

mod badge;
mod play;
mod scenario;

use std::collections::BTreeSet;
use std::fs;

use support::{Claude, Home, repo, stdout_of};

/// A module with one test for each name, played on that version of Claude Code.
macro_rules! scenarios {
    ($module:ident on $version:expr, { $($(#[$attribute:meta])? $name:ident)* }) => {
        mod $module {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];
            $(
                #[test]
                $(#[$attribute])?
                fn $name() {
                    crate::play::check(stringify!($name), $version);
                }
            )*
        }
    };
}

scenarios! {
    current on None, {
        agent_and_blocked_stop agent_and_clear agent_and_denied_permission agent_and_error agent_and_interrupt
        agent_and_plan agent_and_queued_prompt agent_background agent_background_killed
        agent_ends_behind_dialog agent_error agent_foreground agent_permission_across_stop
        agent_permission_after_stop agent_permission_escape agent_permission_parallel
        agent_reports_during_turn agent_and_blocked_prompt agent_and_ended_turn agent_and_unqueued_prompt
        agents_in_turn agents_view
        auto_mode
        background_monitor background_shell background_shell_ctrl_b background_shell_ends_behind_dialog
        background_shell_interrupt background_shell_killed
        detached_session
        error_400 error_401 error_429 error_529 error_retry_recovers error_with_queued_prompt
        error_with_shell
        interrupt_after_blocked_stop interrupt_before_output interrupt_stream_ctrl_c interrupt_stream_esc
        interrupt_tool_ctrl_c interrupt_tool_esc interrupt_with_queued_prompt
        in_app_resume_with_agent
        local_bash_mode local_commands local_dialog_mid_turn
        loop_cron loop_cron_and_interrupt loop_cron_and_shell loop_cron_invalid loop_wakeup
        loop_wakeup_escape
        mcp_elicitation
        nested_print nested_print_killed
        other_hook_blocks_prompt other_hook_blocks_stop other_hook_delays_stop other_hook_ends_turn
        permission_allow permission_allow_fast permission_by_other_hook permission_deny
        permission_deny_feedback permission_escape permission_twice
        plan_approved plan_feedback plan_rejected
        question_answered question_dismissed
        queued_compact queued_local_command
        session_clear session_clear_with_shell session_compact_auto session_compact_manual
        session_exit_mid_turn session_killed session_killed_then_restarted session_resume
        session_suspended session_terminated
        shell_print
        teammate_idle
        turn_plain turn_queued_prompt turn_tools

        agent_and_bash_mode agent_and_slow_stop_hook attach_background branch_with_cron btw_mid_turn
        compact_fails deny_with_wakeup durable_cron error_then_compact goal_two_rounds hook_async_rewake
        left_arrow_and_back permission_behind_menu plan_clear_context queued_prompt_meets_notice
        resume_with_cron retry_after_wait skill_forked start_trust_dialog
        start_with_prompt_slow_hook stream_cut subtask suspend_mid_turn teammate_in_pane usage_limit
        workflow_run

        answer_cut_at_max_tokens attach_and_leave attach_second_of_two background_error background_with_shell
        bare_mode bypass_warning cd_without_hooks clear_with_wakeup compact_beside_agent compact_cancelled
        compact_empty compact_with_cron durable_cron_deleted
        durable_cron_restart escape_spares_cron hooks_disabled no_hooks_agent_and_clear no_hooks_loop_stopped
        no_hooks_plan no_hooks_turn_and_error project_mcp_approval resume_after_error resume_with_deleted_cron
        shell_beside_agent_ends shell_stopped_by_claude stop_hook_fails_beside_agent suspend_and_start_another
        trust_declined turn_duration_hidden usage_limit_cancelled usage_limit_then_prompt
        worktree_then_interrupt

        background_clear background_interrupt background_mid_turn_and_back
        background_with_cron error_with_cron in_app_resume_with_cron model_refuses
        no_hooks_agent_permission no_hooks_in_app_resume no_hooks_usage_limit resume_with_wakeup skill_typed
        stop_hook_ends_all suspend_at_dialog two_agents_one_reports unknown_command

        accept_edits_mode background_agent_and_compact background_question background_with_wakeup
        error_then_clear interrupt_cancels_wakeup no_hooks_compact_fails no_hooks_goal no_hooks_queued_prompt
        other_config_dir subtask_then_prompt suspend_with_cron

        durable_cron_and_clear no_hooks_branch no_hooks_denied_beside_shell no_hooks_prompt_argument
        no_hooks_quick_turns plan_command rename_mid_turn usage_limit_beside_shell

        no_status_agent_approved no_status_agent_refused no_status_refusal_with_comment

        // A minute or more each: `scripts/test --slow` runs them.
        #[ignore = "slow"] cron_every_minute
        #[ignore = "slow"] goal_retries
        #[ignore = "slow"] usage_limit_continues
        #[ignore = "slow"] interrupt_then_idle
        #[ignore = "slow"] loop_cron_one_shot
        #[ignore = "slow"] loop_wakeup_fires
        #[ignore = "slow"] turn_idle_notification
    }
}

macro_rules! core_scenarios {
    ($module:ident on $version:literal) => {
        scenarios! {
            $module on Some($version), {
                agent_and_interrupt background_shell error_429 interrupt_after_blocked_stop
                interrupt_stream_esc loop_cron
                permission_allow_fast permission_deny session_killed turn_queued_prompt
            }
        }
    };
}

core_scenarios!(v2_1_150 on "2.1.150");
core_scenarios!(v2_1_220 on "2.1.220");

/// The core scenarios, with a link between the pane and Claude Code.
macro_rules! linked_scenarios {
    ($module:ident through $link:ident) => {
        linked_scenarios!($module through $link, {
            agent_and_interrupt background_shell error_429 interrupt_after_blocked_stop interrupt_stream_esc
            loop_cron permission_allow_fast permission_deny session_killed turn_queued_prompt
        });
    };
    ($module:ident through $link:ident, { $($name:ident)* }) => {
        mod $module {
            $(
                #[test]
                fn $name() {
                    crate::play::check_through(stringify!($name), support::Link::$link);
                }
            )*
        }
    };
}

linked_scenarios!(link_ssh through Ssh);
linked_scenarios!(link_ssh_and_tmux through SshAndTmux);
linked_scenarios!(link_sandbox through Sandbox);

#[test]
fn every_script_has_a_test() {
    let scripts: BTreeSet<_> =
        fs::read_dir(scenario::folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    let listed =
        [current::NAMES, v2_1_150::NAMES, v2_1_220::NAMES].concat().into_iter().map(scenario::path).collect();
    assert_eq!(scripts.difference(&listed).collect::<Vec<_>>(), [] as [&std::path::PathBuf; 0]);
}

#[test]
fn claude_code_accepts_the_plugin_and_the_marketplace() {
    let home = Home::new();
    let _claude = Claude::scripted(&home, []);
    for manifest in ["", ".claude-plugin/plugin.json"] {
        let verdict =
            stdout_of(home.command("claude").args(["plugin", "validate"]).arg(repo().join(manifest)));
        assert!(verdict.contains("Validation passed"), "{verdict}");
    }
}
