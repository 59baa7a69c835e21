// The official server SDK, speaking only the protocol of 2026-07-28. Run as a program, it serves stdio.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createMcpHandler, fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function makeServer() {
  const server = new McpServer({ name: 'modern', version: '1' });
  // Over HTTP the server refuses a call whose region is not also in a header.
  const properties = { region: { type: 'string', 'x-mcp-header': 'Region' } };
  server.registerTool(
    'count',
    { inputSchema: fromJsonSchema({ type: 'object', properties } as any) },
    (input: any) => ({
      content: [{ type: 'text', text: `17 in ${input.region}` }],
    }),
  );
  return server;
}

/** `extra` is added to the list of tools, past the checks of the SDK. */
export async function startModernMcp(t, extra: unknown[] = []) {
  const handler = createMcpHandler(makeServer, { legacy: 'reject' });
  const listener = http.createServer(async (incoming, outgoing) => {
    const body = (await text(incoming)) || undefined;
    const { method, headers } = incoming;
    let response = await handler.fetch(new Request(url, { method, headers: headers as any, body }));
    if (headers['mcp-method'] === 'tools/list') {
      const answer: any = await response.json();
      answer.result.tools.push(...extra);
      response = Response.json(answer);
    }
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).flushHeaders();
    if (!response.body) return void outgoing.end();
    const stream = Readable.fromWeb(response.body);
    stream.pipe(outgoing).on('close', () => stream.destroy());
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(listener.address() as any).port}/mcp`;
  t.after(() => listener.close().closeAllConnections());
  return { url };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  fs.appendFileSync('record', `start ${process.pid}\n`);
  serveStdio(makeServer, { legacy: 'reject' });
}
