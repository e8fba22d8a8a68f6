//! Each way to install, as a user goes about it, and the way back out.

mod cargo;
mod doctor;
mod download;
mod hooks;
mod project;
mod setup;
mod tpm;
mod upgrade;
mod user;
mod users_files;
