// What `BROWSER` names in tests: it follows a sign-in page back to Keylend.

await fetch(process.argv[2]);
