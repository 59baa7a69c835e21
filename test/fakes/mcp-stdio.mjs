// A server that misbehaves on request. It notes each start and call in the file `record` of its folder.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import readline from 'node:readline';

const record = (line) => fs.appendFileSync('record', `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const names = ['pid', 'die', 'wait', 'freeze', 'grow', 'refuse', 'flood', 'fork', 'a.b', 'a_b'];
// `odd` lists the entries of the file `tools.json`, one a page, and answers a call with its arguments.
const odd = process.argv[2] === 'odd' && JSON.parse(fs.readFileSync('tools.json', 'utf8'));
let frozen = process.argv[2] === 'hang';

// In a sandbox the process's own id means nothing outside, so a test finds it by this title.
const mark = `moody-${Math.random().toString(36).slice(2, 10)}`;
process.title = mark;
record(`start ${mark}`);
console.log('listening, says this line on stdout');
if (fs.existsSync('broken')) {
  console.error(`cannot open the database with ${process.env.DSN}\n    at main (server.js:1:1)`);
  process.exit(3);
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (frozen) continue;
  // As some old servers do at a method that they do not know.
  if (method === 'server/discover') process.exit(1);
  const say = (text) => send({ id, result: { content: [{ type: 'text', text: String(text) }] } });
  if (method === 'initialize') {
    const serverInfo = { name: 'moody', version: '1' };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  }
  if (method === 'ping') send({ id, result: {} });
  if (method === 'notifications/cancelled') record('cancelled');
  if (method === 'tools/list' && odd) {
    const page = Number(params?.cursor ?? 0);
    send({ id, result: { tools: [odd[page]], nextCursor: page + 1 < odd.length ? `${page + 1}` : undefined } });
  } else if (method === 'tools/list')
    send({ id, result: { tools: names.map((name) => ({ name, inputSchema: { type: 'object' } })) } });
  if (method !== 'tools/call') continue;
  record(params.name);
  if (odd) say(JSON.stringify(params.arguments));
  else if (params.name === 'pid') say(mark);
  else if (params.name === 'die') process.exit(1);
  else if (params.name === 'freeze') frozen = true;
  else if (params.name === 'refuse') send({ id, error: { code: -32000, message: 'no '.repeat(50_000) } });
  else if (params.name === 'flood') say('x'.repeat(11 * 2 ** 20));
  else if (params.name === 'fork') {
    spawn('sleep', ['60'], { stdio: 'inherit', argv0: `${mark}-child` });
    say(`${mark}-child`);
  } else if (params.name === 'grow') {
    names.push('fresh');
    send({ method: 'notifications/tools/list_changed' });
    say('grown');
  } else if (params.name !== 'wait') say(params.name);
}
