//! `keylend devices`

use clap::{Args, Subcommand};
use keylend_hosting::Origin;
use keylend_owner::{DeviceView, Owner};
use keylend_policy::{Capabilities, Capability};
use serde_json::json;

use crate::output::{Output, local_time, table};
use crate::terms::TermsOptions;
use crate::{Result, account, clients};

#[derive(Subcommand)]
pub enum DevicesCommand {
    /// Make a ticket for one computer. It works once, for 15 minutes
    ///
    /// With no --preset, --caps or --manage, the person holds every capability and may approve.
    Enrol(Box<Enrol>),
    /// List the devices, and the tickets that are still open
    List,
    /// Shut a device out for good, with its session
    Revoke {
        id: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Sign with a new key from now on. Devices and relays follow by themselves
    RotateKeys {
        /// Stop accepting what the old key signed, at once
        #[arg(long)]
        retire: bool,
    },
}

#[derive(Args)]
pub struct Enrol {
    /// The person's name, for prompts and History
    #[arg(long)]
    name: String,
    /// The address by which their computer reaches this server
    #[arg(long, value_name = "URL")]
    url: Origin,
    /// Let them answer requests for approval
    #[arg(long)]
    approver: bool,
    /// Don't let them, whatever else they hold
    #[arg(long, conflicts_with = "approver")]
    no_approver: bool,
    /// Let them look after sessions, devices or rules; sessions includes lockdown
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    manage: Vec<Managed>,
    #[command(flatten)]
    terms: TermsOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Managed {
    Sessions,
    Devices,
    Rules,
}

impl Managed {
    const fn capabilities(self) -> [Capability; 2] {
        match self {
            Self::Sessions => [Capability::SessionRead, Capability::SessionManage],
            Self::Devices => [Capability::DeviceRead, Capability::DeviceManage],
            Self::Rules => [Capability::AccessRuleRead, Capability::AccessRuleWrite],
        }
    }
}

pub fn run(owner: &Owner, command: Option<DevicesCommand>, output: Output) -> Result {
    match command.unwrap_or(DevicesCommand::List) {
        DevicesCommand::Enrol(options) => enrol(owner, *options, output),
        DevicesCommand::List => {
            let row = |device: &DeviceView| {
                let computer = device.computer.clone().unwrap_or_else(|| "(ticket not used yet)".into());
                let (approves, seen) =
                    (if device.approves { "yes" } else { "no" }, device.last_seen_at.map(local_time));
                [
                    device.id.clone(),
                    device.name.clone(),
                    computer,
                    approves.into(),
                    seen.unwrap_or_else(|| "never".into()),
                ]
            };
            let devices = owner.devices()?;
            output.show(
                &devices,
                &table(["ID", "NAME", "COMPUTER", "APPROVES", "LAST SEEN"], devices.iter().map(row), "No devices."),
            )
        }
        DevicesCommand::Revoke { id, yes } => {
            clients::confirm_revoking("that device", yes)?;
            let device = owner.revoke_device(&id, None)?;
            output.show(&json!({"device": device}), &format!("{}'s device is revoked.", device.name))
        }
        DevicesCommand::RotateKeys { retire } => {
            let seq = owner.rotate_keys(!retire)?;
            output.show(&json!({"seq": seq}), &format!("The server now signs with key number {seq}."))
        }
    }
}

fn enrol(owner: &Owner, Enrol { name, url, approver, no_approver, manage, terms }: Enrol, output: Output) -> Result {
    let is_full = !terms.chooses_capabilities() && manage.is_empty();
    let managing = match is_full {
        true => Capabilities::SESSION.without(Capabilities::DELEGABLE),
        false => manage.into_iter().flat_map(Managed::capabilities).collect(),
    };
    let unchosen = is_full.then_some(Capabilities::DELEGABLE);
    let (mut terms, approves) = (terms.for_session(owner, unchosen)?, approver || (is_full && !no_approver));
    terms.capabilities.extend(managing.within(Capabilities::DELEGABLE).iter());
    account::make_room(owner, &terms, None)?;
    let invitation = owner.invite_device(&name, url.as_str(), &terms, managing, approves)?;
    let words = format!(
        "{} They {} approve.\n\nIn Keylend on their computer, they choose Share with apps, then Paste a ticket. \
         It works once, until {}:\n  {}\n\nThis server's root key, for `keylend relay --root`:\n  {}",
        owner.access(&invitation.session)?.summary,
        if approves { "may" } else { "may not" },
        local_time(invitation.ends_at),
        invitation.ticket,
        invitation.root
    );
    let document = json!({
        "ticket": invitation.ticket,
        "root": invitation.root,
        "device": invitation.device,
        "session": invitation.session,
        "expiresAt": invitation.ends_at,
    });
    output.show(&document, &words)
}
