//! The provider and account that a Claude talks to, as far as its environment chooses them.
//!
//! A [`Provider`] is safe to store. It holds addresses and switches as they are, and of each key only a digest, which
//! is enough to recognise the key in another environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::variables::CONFIG_DIR;
use crate::system::spawn::Environment;

/// Patterns in which `*` stands for any text.
const SETTINGS: &str = "CLAUDE_CONFIG_DIR CLAUDE_SECURESTORAGE_CONFIG_DIR CLAUDE_CODE_API_BASE_URL \
    CLAUDE_CODE_CUSTOM_OAUTH_URL CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY CLAUDE_CODE_OAUTH_SCOPES \
    CLAUDE_CODE_USE_ANTHROPIC_* CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_USE_GATEWAY* \
    CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_SUBAGENT_MODEL \
    ANTHROPIC_*_URL ANTHROPIC_*MODEL ANTHROPIC_*_ID ANTHROPIC_*_REGION ANTHROPIC_*_RESOURCE ANTHROPIC_*_LOCATION \
    ANTHROPIC_*_PROJECT ANTHROPIC_*_FILE ANTHROPIC_CONFIG_DIR ANTHROPIC_PROFILE ANTHROPIC_UNIX_SOCKET";
const SECRETS: &str = "ANTHROPIC_API_KEY ANTHROPIC_AWS_API_KEY ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_*TOKEN \
    ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_OAUTH_*TOKEN CLAUDE_CODE_CLIENT_KEY_PASSPHRASE";

/// A cloud's variables serve many programs, so they count only while Claude Code is switched to that cloud.
struct Cloud {
    switches: &'static str,
    settings: &'static str,
    secrets: &'static str,
}

const CLOUDS: [Cloud; 3] = [
    Cloud {
        switches: "CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_ANTHROPIC_AWS",
        settings: "AWS_PROFILE AWS_*REGION AWS_*_FILE AWS_ROLE_ARN AWS_ENDPOINT_URL*",
        secrets: "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK",
    },
    Cloud {
        switches: "CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        settings: "CLOUD_ML_REGION VERTEX_REGION_* GOOGLE_APPLICATION_CREDENTIALS GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT",
        secrets: "CLOUDSDK_AUTH_ACCESS_TOKEN",
    },
    Cloud {
        switches: "CLAUDE_CODE_USE_FOUNDRY",
        settings: "AZURE_CLIENT_ID AZURE_TENANT_ID",
        secrets: "AZURE_CLIENT_SECRET",
    },
];

#[derive(Clone, Debug, Default, Hash, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provider {
    variables: BTreeMap<String, String>,
    digests: BTreeMap<String, String>,
}

impl Provider {
    pub fn of(environment: &Environment) -> Self {
        let is_set = |name: &str| environment.get(OsStr::new(name)).is_some_and(|value| !value.is_empty());
        let clouds = clouds_in_use(is_set);
        let mut provider = Self::default();
        for (name, value) in environment {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            if value.is_empty() || !counts(name, &clouds) {
                continue;
            }
            if is_secret(name, &clouds) || is_url_with_secret(value) {
                provider.digests.insert(name.into(), digest(name, value.as_ref()));
            } else {
                provider.variables.insert(name.into(), value.into());
            }
        }
        provider
    }

    /// `None` for the default account.
    pub fn config_dir(&self) -> Option<&str> {
        self.variables.get(CONFIG_DIR).map(String::as_str)
    }

    /// The same provider in the account with this config folder, or in the default account.
    pub fn with_config_dir(mut self, folder: Option<&str>) -> Self {
        self.variables.remove(CONFIG_DIR);
        self.variables.extend(folder.map(|folder| (CONFIG_DIR.into(), folder.into())));
        self
    }

    /// Makes an environment choose this provider and nothing of another. It fails, and changes nothing, unless the
    /// environment has the very keys that were used with this provider.
    pub fn apply(&self, environment: &mut Environment) -> Result<()> {
        let keys = self.keys_in(environment);
        let missing = self.digests.keys().filter(|name| !keys.contains_key(OsStr::new(name)));
        let describe = |name: &String| match environment.contains_key(OsStr::new(name)) {
            true => format!("{name} has another value here"),
            false => format!("{name} is not set here"),
        };
        let mut differences: Vec<String> = missing.map(describe).collect();
        let has_keys = differences.is_empty();
        for (name, value) in self.variables.iter().filter(|(name, _)| name.ends_with("_URL")) {
            if environment.get(OsStr::new(name)).is_none_or(|found| found != value.as_str()) {
                differences.push(format!("its {name} was {value}"));
            }
        }
        ensure!(has_keys, "it ran with another provider or account: {}", differences.join(", and "));

        let clouds = clouds_in_use(|name| self.variables.contains_key(name));
        environment.retain(|name, _| !name.to_str().is_some_and(|name| counts(name, &clouds)));
        environment.extend(self.variables.iter().map(|(name, value)| (name.into(), value.into())));
        environment.extend(keys);
        Ok(())
    }

    /// Those of this provider's keys that an environment has.
    pub fn keys_in(&self, environment: &Environment) -> Environment {
        let find = |(name, expected): (&String, &String)| {
            let value = environment.get(OsStr::new(name)).filter(|value| digest(name, value) == *expected)?;
            Some((OsString::from(name), value.clone()))
        };
        self.digests.iter().filter_map(find).collect()
    }

    /// The names of the variables in which two providers differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let value =
            |provider: &'a Self, name: &str| provider.variables.get(name).or(provider.digests.get(name));
        let names = [self, other].into_iter().flat_map(|it| it.variables.keys().chain(it.digests.keys()));
        let mut names: Vec<&str> =
            names.map(String::as_str).filter(|name| value(self, name) != value(other, name)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// Whether an address may carry a key: as a password, in its query, or as a long part of its path.
pub(super) fn is_url_with_secret(text: &str) -> bool {
    let Some((_, rest)) = text.split_once("://").filter(|_| !text.contains(' ')) else { return false };
    rest.contains(['@', '?', '#']) || rest.split('/').skip(1).any(|part| part.len() >= 16)
}

fn clouds_in_use(is_set: impl Fn(&str) -> bool) -> Vec<&'static Cloud> {
    CLOUDS.iter().filter(|cloud| cloud.switches.split(' ').any(&is_set)).collect()
}

fn counts(name: &str, clouds: &[&Cloud]) -> bool {
    is_secret(name, clouds)
        || matches(SETTINGS, name)
        || clouds.iter().any(|cloud| matches(cloud.settings, name))
}

fn is_secret(name: &str, clouds: &[&Cloud]) -> bool {
    matches(SECRETS, name) || clouds.iter().any(|cloud| matches(cloud.secrets, name))
}

fn matches(patterns: &str, name: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    })
}

/// Four bytes tell two keys apart, and are too few to confirm a guess at one.
fn digest(name: &str, value: &OsStr) -> String {
    let hash = Sha256::new().chain_update(name).chain_update(value.as_encoded_bytes()).finalize();
    hash[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(pairs: &str) -> Environment {
        let pairs = pairs.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn a_session_gets_its_own_provider_or_none() {
        let gateway = "ANTHROPIC_BASE_URL=http://gateway ANTHROPIC_AUTH_TOKEN=a";
        let bedrock = "CLAUDE_CODE_USE_BEDROCK=1 AWS_PROFILE=work";
        for (before, now, expected) in [
            (gateway, "ANTHROPIC_AUTH_TOKEN=a ANTHROPIC_API_KEY=b", Ok(gateway)),
            (gateway, "ANTHROPIC_AUTH_TOKEN=b", Err("ANTHROPIC_AUTH_TOKEN has another value")),
            (gateway, "", Err("its ANTHROPIC_BASE_URL was http://gateway")),
            ("ANTHROPIC_BASE_URL=http://local", "ANTHROPIC_API_KEY=b", Ok("ANTHROPIC_BASE_URL=http://local")),
            (
                "EDITOR=vi ANTHROPIC_API_KEY=",
                &format!("{gateway} CLAUDE_CONFIG_DIR=/w EDITOR=ed"),
                Ok("EDITOR=ed"),
            ),
            (bedrock, "AWS_PROFILE=home AWS_ACCESS_KEY_ID=c", Ok(bedrock)),
            ("AWS_PROFILE=home", bedrock, Ok("AWS_PROFILE=work")),
            ("ANTHROPIC_BASE_URL=http://me:pw@host", "", Err("ANTHROPIC_BASE_URL is not set")),
        ] {
            let mut applied = environment(now);
            match (Provider::of(&environment(before)).apply(&mut applied), expected) {
                (Ok(()), Ok(expected)) => assert_eq!(applied, environment(expected), "{before}"),
                (Err(error), Err(expected)) => assert!(error.to_string().contains(expected), "{error}"),
                (outcome, _) => panic!("{before} in {now}: {outcome:?}"),
            }
        }
    }

    #[test]
    fn no_key_is_kept() {
        let provider = Provider::of(&environment(
            "CLAUDE_CODE_USE_BEDROCK=1 AWS_SESSION_TOKEN=hush ANTHROPIC_CUSTOM_HEADERS=x:hush \
            CLAUDE_CODE_OAUTH_TOKEN=hush ANTHROPIC_BASE_URL=http://host/?key=hush \
            ANTHROPIC_BEDROCK_BASE_URL=http://host/hush0123456789abcdef/v1",
        ));
        assert_eq!(provider.digests.len(), 5);
        assert!(!serde_json::to_string(&provider).unwrap().contains("hush"));
    }
}
