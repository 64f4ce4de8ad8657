//! What a running server says that it offers.

use std::collections::HashSet;

use keylend_mcp_client::{Client, ClientError, Era, Target};
use keylend_store::Pinned;
use keylend_wire::{Members, check_strictly, mirroring, quoted};

use crate::definition;

pub(crate) struct Offered {
    pub offer: Pinned,
    pub name: String,
    pub definition: String,
    pub digest: [u8; 32],
}

pub(crate) async fn read(client: &Client, target: &Target) -> Result<Vec<Offered>, ClientError> {
    // Some servers declare no capabilities and have tools all the same.
    let tools = async {
        match client.list("tools/list", "tools").await {
            Err(ClientError::Rpc(_)) if !client.hello.offers("tools") => Ok(Vec::new()),
            listed => listed,
        }
    };
    let prompts = async {
        if client.hello.offers("prompts") { client.list("prompts/list", "prompts").await } else { Ok(Vec::new()) }
    };
    let (mut tools, prompts) = tokio::try_join!(tools, prompts)?;
    if client.hello.era == Era::Modern && matches!(target, Target::Address(_)) {
        tools.retain(|tool| check_strictly(tool, None).is_ok() && mirroring::is_well_marked(tool));
    }
    let as_definition =
        |text: &String| Members::default().with("name", r#""instructions""#).with("description", quoted(text)).json();
    let instructions = Vec::from_iter(client.hello.instructions.as_ref().map(as_definition));

    let mut seen = HashSet::new();
    let lists = [(Pinned::Tool, tools), (Pinned::Prompt, prompts), (Pinned::Instructions, instructions)];
    let all = lists.into_iter().flat_map(|(offer, list)| list.into_iter().filter_map(move |json| offered(offer, json)));
    Ok(all.filter(|offered| seen.insert((offered.offer, offered.name.clone()))).collect())
}

/// A definition that two readers could take differently can't be pinned, so it is left out.
fn offered(offer: Pinned, definition: String) -> Option<Offered> {
    check_strictly(&definition, None).ok()?;
    let name = Members::of(&definition)?.text("name")?;
    Some(Offered { offer, name, digest: definition::digest(&definition), definition })
}
