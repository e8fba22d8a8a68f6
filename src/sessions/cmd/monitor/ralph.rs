//! `monitor ralph`: the loop of the project that a session works in.

use anyhow::Result;
use serde_json::Value;

use super::common::{CommonArgs, SessionMonitor};
use super::follower::Follower;
use crate::sessions::core::ralph::WorkTree;
use crate::sessions::ui::parts::PartChoice;
use crate::sessions::ui::ralph::{LoopPart, LoopView};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: CommonArgs<LoopPart>,
}

impl Arguments {
    pub fn run(self, configured: PartChoice<LoopPart>) -> Result<u8> {
        self.common.show::<LoopView>(self.common.parts.over(configured), ())
    }
}

impl SessionMonitor for LoopView {
    type Options = ();

    const NEEDS_CONVERSATION: bool = false;

    fn open(follower: &Follower, (): &()) -> Result<Option<Self>> {
        follower.folder().map(|folder| WorkTree::holding(folder).map(LoopView::new)).transpose()
    }

    fn empty_json() -> Value {
        Value::Null
    }
}
