//! What MySQL's errors mean.

use keylend_gate::Failure;
use keylend_policy::text::root_cause;
use mysql_async::{DriverError, Error, IoError};

use crate::fault::Fault;

pub(super) fn failure(error: Error) -> Failure {
    let told = match &error {
        Error::Server(told) => told,
        Error::Driver(DriverError::NoClientSslFlagFromServer) => return Fault::OnlyPlain.into(),
        Error::Io(IoError::Tls(_)) => return Fault::Untrusted.quoting(root_cause(&error)),
        Error::Io(IoError::Io(io)) if io.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) => {
            return Fault::Untrusted.quoting(io.to_string());
        }
        Error::Driver(DriverError::PacketTooLarge) => {
            return Failure::invalid(
                "that is more than the server accepts at once (max_allowed_packet). Nothing was changed.",
            );
        }
        Error::Driver(DriverError::UnknownAuthPlugin { .. } | DriverError::CleartextPluginDisabled) => {
            return Fault::SignIn.quoting(root_cause(&error));
        }
        _ => return Fault::Unreachable.quoting(root_cause(&error)),
    };
    let fault = match (told.code, told.state.get(..2).unwrap_or_default()) {
        // A deadlock, or a row that has changed since it was read.
        (1213 | 1020, _) => return Failure::EffectChanged,
        (1062 | 1586 | 1761 | 1762, _) => Fault::Duplicate,
        (1216 | 1217 | 1451 | 1452, _) => Fault::Reference,
        (1048 | 1364, _) => Fault::MissingValue,
        (1644 | 3819 | 1369, _) | (_, "23" | "45") => Fault::Rule,
        (1265 | 1366 | 1292 | 3140, _) | (_, "22") => Fault::BadValue,
        (1045 | 1130 | 1698, _) => Fault::SignIn,
        (3159, _) => Fault::OnlyEncrypted,
        (1049, _) => Fault::NoDatabase,
        (1044 | 1142 | 1143 | 1227, _) => Fault::Forbidden,
        (1036 | 1290 | 1792 | 1836, _) => Fault::ReadOnly,
        (1021 | 1114, _) => Fault::DiskFull,
        (1205, _) => Fault::Busy,
        (1317 | 1969 | 3024, _) => Fault::Timeout,
        (1040 | 1203 | 1226 | 1927 | 4031, _) | (_, "08") => Fault::Unreachable,
        (1356, _) => Fault::Definition,
        _ => Fault::Other,
    };
    fault.quoting(&told.message)
}
