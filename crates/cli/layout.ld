/* The kernel pages code in by the 64 KiB or more, so a few busy functions scattered through the program bring most of
   it into memory. Code that a given server may never run is therefore set apart, each use in one piece. */
SECTIONS {
  .text.tls : {
    *aws_lc*:*(.text .text.*)
    *(.text.*aws_lc* .text.*rustls* .text.*webpki* .text.*openssl_probe*)
  }
  .text.keychain : {
    *(.text.*zbus* .text.*zvariant* .text.*secret_service* .text.*keyring* .text.*num_bigint* .text.*async_io*)
    *(.text.*async_executor* .text.*async_task* .text.*async_broadcast* .text.*event_listener* .text.*aes*)
  }
  .text.sign_in : {
    *(.text.*oauth* .text.*rmcp*auth* .text.*chrono* .text.*webbrowser*)
  }
  .text.web : {
    *(.text.*reqwest* .text.*hyper* .text.*http* .text.*tower* .text.*url..* .text._ZN3url* .text.*idna* .text.*icu_*)
    *(.text.*sse_stream* .text.*keylend_prorm*)
  }
  .text.owner : {
    *(.text.*keylend_owner* .text.*keylend_ai_apps* .text.*toml* .text.*granit* .text.*yaml* .text.*saphyr*)
    *(.text.*jsonc* .text.*sysinfo* .text.*encoding_rs* .text.*gimli* .text.*addr2line* .text.*rustc_demangle*)
    *(.text.*backtrace* .text.*miniz* .text.*clap_builder*output* .text.*clap_builder*error*)
    *(.text._ZN7keylend7clients* .text._ZN7keylend7sources* .text._ZN7keylend7servers* .text._ZN7keylend7account*)
    *(.text._ZN7keylend4apps* .text._ZN7keylend6import* .text._ZN7keylend6launch*)
  }
  .text.databases : {
    *(.text.*keylend_databases* .text.*sea_query*)
  }
  .text.seldom : {
    *(.text.*fts3* .text.*fts5* .text.*Fts3* .text.*Fts5* .text.*rtree* .text.json* .text.rename* .text.window*)
    *(.text.*slice4sort* .text.*serde*private* .text.*serde_json*lexical* .text.*serde_path_to_error*)
    *(.text.*serde_json*value..* .text.*serde_json5value* .text.*jiff*tz* .text.*jiff*fmt* .text.*4time7parsing*)
    *(.text.*fmt..Debug* .text.*fmt..Display* .text.*3std6thread* .text.*core..pin* .text.*futures_util*)
    *(.text.*keylend_approvals* .text.*keylend_gate*waiting* .text.*keylend_gate*request* .text.*borrowing*)
    *(.text.*keylend_servers*library* .text.*keylend_servers*survey* .text.*keylend_servers*pinning*)
  }
} INSERT AFTER .text;
