use keylend_policy::text::capitalised;
use keylend_policy::{Capabilities, Preset, registry};

use crate::{CapabilityChoice, Choices, PresetChoice};

pub fn app_ids() -> impl Iterator<Item = &'static str> {
    keylend_ai_apps::APPS.iter().map(|app| app.id)
}

pub fn choices() -> Choices {
    let preset = |preset: Preset| PresetChoice {
        preset,
        title: preset.title().into(),
        explanation: preset.explanation().into(),
        capabilities: preset.capabilities().into(),
    };
    let capabilities = Capabilities::DELEGABLE.iter().map(|capability| CapabilityChoice {
        capability,
        explanation: capitalised(capability.explanation()),
        destructive: !Capabilities::NON_DESTRUCTIVE.contains(capability),
        local: registry::LOCAL.iter().chain(registry::DOCS).any(|tool| tool.needs.contains(capability)),
    });
    Choices {
        presets: Preset::ALL.map(preset).into(),
        default_preset: Preset::default(),
        capabilities: capabilities.collect(),
        days: vec![1, 7, 30],
        default_days: 7,
    }
}
