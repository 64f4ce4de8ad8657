// The demo's act on History: reads are unfolded, a refused call is allowed for an hour, and the rest is searched.

export async function usingHistory({ stage, main, shoot }) {
  await main.click("Set up Claude Desktop", "Shop");
  await main.control("Tables of Shop");
  await main.click("Continue");
  await main.shows("Ready to connect");
  await main.click("Connect");
  await main.shows("Not connected yet", "main header");
  const claude = await stage.startClaude();
  for (const from of ["customers", "products", "orders"]) await claude.query("shop", { select: { from, limit: 20 } });
  await claude.query("shop", { insert: { into: "customers", rows: [{ name: "Ana Ruiz", city: "Porto" }] } });

  // The page is laid out afresh once it learns of the first call, which would move the button from under a click.
  await main.shows("Last used");
  await main.click("Show its History", "Claude Desktop looked things up");
  await shoot(main, "history-refused", "read 20 ");
  await main.click("Allow this for an hour");
  await shoot(main, "history-allow", "For an hour");
  await main.click("Allow for an hour");
  await main.dialogClosed();
  await main.click("Export…");
  await shoot(main, "history-export", "Export History");
  await main.click("Cancel");
  await main.type("Search History", "invoices");
  await shoot(main, "history-no-match", "Nothing matches");

  await main.click("Claude Desktop", "Exactly what it can use");
  await shoot(main, "access-extra", "End now");
}
