# An MCP server with one tool. It starts far sooner than Node does, and needs no path of any one computer.

while read -r line; do
  case $line in
    *'"id":'*) id=${line#*\"id\":} && id=${id%%[,\}]*} ;;
    *) continue ;;
  esac
  case $line in
    *'"initialize"'*)
      answer='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"n","version":"1"}}' ;;
    *'"tools/list"'*)
      answer='"result":{"tools":[{"name":"read","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}' ;;
    *'"tools/call"'*) answer='"result":{"content":[{"type":"text","text":"a note"}]}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *) answer='"error":{"code":-32601,"message":"Unknown"}' ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done
