//! The delegated tokens that Keylend has minted, and the revocations that services are still owed.

use rusqlite::{Row, params};

use crate::database::{json_at, time_at, to_json};
use crate::{Loan, Records, StoreError};

impl Records<'_> {
    pub fn loans(&self) -> Result<Vec<Loan>, StoreError> {
        self.query("SELECT * FROM loans ORDER BY rowid", [], loan_from)
    }

    pub fn loan_of(&self, token_id: &str) -> Result<Option<Loan>, StoreError> {
        Ok(self.query("SELECT * FROM loans WHERE token_id = ?", [token_id], loan_from)?.pop())
    }

    /// Revoking a token is all that it takes to make its loan due, so no crash can come between the two.
    pub fn due_loans(&self) -> Result<Vec<Loan>, StoreError> {
        let sql = "SELECT loans.* FROM loans LEFT JOIN tokens ON tokens.id = token_id
                   WHERE tokens.id IS NULL OR revoked_at IS NOT NULL ORDER BY loans.rowid";
        self.query(sql, [], loan_from)
    }

    /// The token's earlier loan becomes due.
    pub fn save_loan(&self, loan: &Loan) -> Result<(), StoreError> {
        loan.token_id.as_deref().map_or(Ok(()), |token_id| self.call_in_loan_of(token_id))?;
        let (capabilities, expires_at) = (self.checked(to_json(&loan.capabilities))?, loan.expires_at.as_millisecond());
        self.execute(
            "REPLACE INTO loans VALUES (?, ?, ?, ?, ?, ?)",
            params![loan.id, loan.account, loan.token_id, loan.remote_id, capabilities, expires_at],
        )
    }

    pub fn call_in_loan_of(&self, token_id: &str) -> Result<(), StoreError> {
        self.execute("UPDATE loans SET token_id = NULL WHERE token_id = ?", [token_id])
    }

    pub fn call_in_loans_from(&self, account: &str) -> Result<(), StoreError> {
        self.execute("UPDATE loans SET token_id = NULL WHERE account = ?", [account])
    }

    pub fn forget_loan(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM loans WHERE id = ?", [id])
    }
}

fn loan_from(row: &Row<'_>) -> rusqlite::Result<Loan> {
    Ok(Loan {
        id: row.get("id")?,
        account: row.get("account")?,
        token_id: row.get("token_id")?,
        remote_id: row.get("remote_id")?,
        capabilities: json_at(row, "capabilities")?,
        expires_at: time_at(row, "expires_at")?,
    })
}
