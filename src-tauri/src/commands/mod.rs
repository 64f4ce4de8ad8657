//! What the pages can ask for. Each command is also named in `build/commands.rs`, and given to one window in `capabilities/`.

mod access;
mod account;
mod afar;
mod approval;
mod arrivals;
mod connection;
mod data;
mod databases;
mod documents;
mod entities;
mod history;
mod import;
mod servers;
mod settings;
mod spreadsheets;
mod undo;
mod views;

use keylend_owner::Problem;
use tauri::ipc::Invoke;

type Reply<T> = Result<T, Problem>;
type Backend<'a> = tauri::State<'a, crate::backend::Backend>;

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        views::overview,
        views::choices,
        views::watch_changes,
        views::requested_access,
        settings::starts_at_login,
        settings::set_start_at_login,
        settings::take_login_offer,
        settings::sharing,
        settings::set_sharing,
        settings::disconnect_everything,
        settings::version,
        settings::quit,
        settings::diagnose,
        settings::stop_diagnosing,
        afar::enrol,
        afar::leave_server,
        afar::oversee,
        afar::run_errand,
        afar::lift_lockdown,
        history::history,
        history::history_page,
        history::tend_history,
        history::export_history,
        history::allow_for_an_hour,
        history::end_extras,
        data::add_sample,
        data::choose_sqlite_file,
        data::remove_source,
        data::show_file,
        data::choose_path,
        databases::read_database_url,
        databases::has_keychain,
        databases::test_hosted,
        databases::add_hosted,
        databases::hosted_address,
        databases::tables,
        databases::update_database,
        databases::set_database_paused,
        databases::back_up,
        databases::backups,
        databases::restore_backup,
        databases::delete_backup,
        databases::bin,
        databases::restore_from_bin,
        databases::delete_from_bin,
        spreadsheets::choose_spreadsheets,
        spreadsheets::sheets,
        spreadsheets::correct_sheet,
        arrivals::watch_drops,
        arrivals::add_dropped,
        arrivals::stop_reading,
        entities::choose_definitions,
        entities::reload_entities,
        entities::retry_definitions,
        entities::add_sample_entities,
        entities::set_filled_arguments,
        entities::entity_views,
        entities::entity_tools,
        entities::entity_records,
        entities::record_history,
        entities::erase_records,
        documents::choose_documents,
        documents::document_pages,
        documents::search_documents,
        documents::set_documents_public,
        documents::document_text,
        undo::undo_change,
        undo::settle_changes,
        servers::read_pasted,
        servers::add_server,
        servers::server,
        servers::check_server,
        servers::relaunch_server,
        servers::accept_changes,
        servers::set_tool_kind,
        servers::sign_in_page,
        servers::stop_waiting,
        import::app_servers,
        import::import_server,
        import::put_back,
        import::forget_moved,
        import::moved_from,
        account::add_prorm,
        account::account_choices,
        account::account_tokens,
        account::revoke_account_token,
        account::displaced_token,
        account::create_hosted_token,
        account::settle,
        access::summarise,
        access::connect,
        access::repair,
        access::create_token,
        access::edit,
        access::renew,
        access::set_paused,
        access::set_all_paused,
        access::revoke,
        connection::test_connection,
        connection::start_practice,
        approval::watch_queue,
        approval::present,
        approval::listed_rows,
        approval::answer,
        approval::pause_asker,
        approval::end_practice,
    ]
}
