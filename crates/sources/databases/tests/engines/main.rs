//! One suite, run on SQLite, PostgreSQL and MariaDB through a real gate. Only the person is scripted.
#![cfg(test)]

/// Makes a test of each `async fn(Engine)`, for each engine.
macro_rules! on_each_engine {
    ($($test:ident),* $(,)?) => {
        on_each_engine!(@ sqlite Sqlite $($test)*);
        on_each_engine!(@ postgres Postgres $($test)*);
        on_each_engine!(@ mariadb Mysql $($test)*);
    };
    (@ $module:ident $engine:ident $($test:ident)*) => {
        mod $module {
            $(#[tokio::test]
            async fn $test() {
                super::$test(keylend_store::Engine::$engine).await;
            })*
        }
    };
}

mod changes;
#[path = "../support/claude.rs"]
mod claude;
mod direct;
mod locks;
#[path = "../support/person.rs"]
mod person;
mod random_changes;
mod random_queries;
mod reading;
mod rig;
mod triggers;
mod undoing;
mod values;
