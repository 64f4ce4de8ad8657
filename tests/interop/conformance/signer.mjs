// The suite takes only a URL, so this proxy adds the Authorization header. Every other header, Host and Origin among
// them, reaches Keylend as it was sent.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

/** Listens at once, since Keylend has to be told its `origin`. Set `target` before the first request. */
export async function signer(t, token) {
  const proxy = {};
  const server = createServer((asked, answer) => {
    const headers = [...asked.rawHeaders, "Authorization", `Bearer ${token}`];
    const onward = request(proxy.target, { method: asked.method, path: asked.url, headers }, (reply) => {
      answer.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
      pipeline(reply, answer, () => {});
    });
    onward.on("error", () => answer.destroy());
    answer.on("close", () => answer.writableFinished || onward.destroy());
    asked.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(proxy, { origin: `http://127.0.0.1:${server.address().port}` });
}
