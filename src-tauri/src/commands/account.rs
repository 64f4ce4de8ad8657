//! The prorm account and its delegated tokens.

use keylend_owner::{AccountChoices, AccountToken, AccountView, Hosted, Terms};

use super::{Backend, Reply};

#[tauri::command]
pub async fn add_prorm(
    backend: Backend<'_>,
    pasted: String,
    api_url: Option<String>,
    mcp_url: Option<String>,
) -> Reply<AccountView> {
    backend.call(move |owner| owner.add_prorm(&pasted, api_url.as_deref(), mcp_url.as_deref())).await
}

#[tauri::command]
pub async fn account_choices(backend: Backend<'_>) -> Reply<AccountChoices> {
    backend.call(|owner| owner.account_choices()).await
}

#[tauri::command]
pub async fn account_tokens(backend: Backend<'_>) -> Reply<Vec<AccountToken>> {
    backend.call(|owner| owner.account_tokens()).await
}

#[tauri::command]
pub async fn revoke_account_token(backend: Backend<'_>, id: String) -> Reply<bool> {
    backend.call(move |owner| owner.revoke_account_token(&id)).await
}

#[tauri::command]
pub async fn displaced_token(backend: Backend<'_>, access_id: Option<String>) -> Reply<Option<AccountToken>> {
    backend.call(move |owner| owner.displaced_token(access_id.as_deref())).await
}

#[tauri::command]
pub async fn create_hosted_token(backend: Backend<'_>, name: String, terms: Terms) -> Reply<Hosted> {
    backend.call(move |owner| owner.create_hosted_token(&name, &terms)).await
}

#[tauri::command]
pub async fn settle(backend: Backend<'_>) -> Reply<()> {
    backend.call(|owner| owner.settle().map(drop)).await
}
