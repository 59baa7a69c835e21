// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration writes variables this way

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { builtInPlatforms } from '../../../src/app.ts';
import { readVariables } from '../../../src/core/config/environment.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { providerKey } from '../../../src/core/config/variables.ts';
import { whyUnconfined } from '../../../src/core/subprocess/confine.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { createLog } from '../../../src/core/util/log.ts';
import { browserFindings } from '../../../src/features/browser/doctor.ts';
import { browserNeeds } from '../../../src/features/browser/installed.ts';
import { failsInBubblewrap } from '../../../src/features/browser/launch.ts';
import { lacking } from '../../../src/features/github/access.ts';
import { resolveServer } from '../../../src/features/mcp/server.ts';
import { mcpTools } from '../../../src/features/mcp/tools.ts';
import { runProgram, withJob } from '../../../src/features/media/program.ts';
import { serviceNeeds } from '../../../src/features/media/provider.ts';
import { connectSdk } from '../../../src/features/memory-providers/sdks.ts';
import { scratch } from '../../support/scratch.ts';
import { until } from '../../support/wait.ts';

const skip = whyUnconfined();
const { signal } = new AbortController();

function acmeIn(home: string, install = {}): any {
  const folder = path.join(home, 'clients/acme');
  const source = new SettingsSource(home, { platforms: builtInPlatforms, toolNames: [] });
  assert.deepEqual(source.problems(), []);
  const variable = (name) => readVariables(path.join(folder, '.env'))[name] ?? install[name];
  return { id: 'acme', home, folder, settings: source.current().clients.get('acme'), variable };
}

/** A server whose one tool evaluates an expression, and which saves its work on SIGTERM. */
const SERVER = `const fs = require('fs');
setInterval(() => {}, 1000);
process.on('SIGTERM', () => { fs.writeFileSync(process.env.HOME + '/saved', ''); process.exit(); });
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const run = () => { try { return String(eval(params.arguments.code)); } catch (error) { return error.code; } };
  const result = method === 'tools/call' ? { content: [{ type: 'text', text: run() }] } : {
    protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' },
    ...(method === 'tools/list' && { tools: [{ name: 'run', inputSchema: { type: 'object' } }] }) };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

test('a stdio server sees what its settings name, and never the home or another audience', { skip }, async (t) => {
  const acme = 'home/clients/acme';
  const secrets = ['home/.env', 'home/steward.db', 'home/backups/a.tar', 'disk/globex/margin.md', 'vault/b.tar'];
  for (const name of ['.env', 'client.db', 'private/slack-U1/cv.md', 'mcp/crm.login.json', 'browser/team/Cookies'])
    secrets.push(`${acme}/${name}`);
  const [team, shared] = [`${acme}/workspace/plan.md`, `${acme}/workspace/shared/brief.md`];
  const given = ['notes.md', 'home/servers/data.json', team, shared];
  const root = scratch({
    ...Object.fromEntries([...secrets, ...given].map((name) => [name, 'A=1'])),
    'home/servers/server.cjs': SERVER,
    'home/clients/globex/client.yaml': '',
    'home/steward.yaml': 'backups: { folder: ../vault }',
  });
  fs.symlinkSync(root.path('disk/globex'), root.path('home/clients/globex/workspace'));
  // Everything is named, as is the folder that holds it all.
  const args = ['home/servers/server.cjs', '', 'home', acme, 'disk/globex', ...secrets].map((name) => root.path(name));
  const server = { command: 'node', args, cwd: 'workspace', shared: true };
  root.write(`${acme}/client.yaml`, JSON.stringify({ mcp: { s: server } }));
  const client = acmeIn(root.path('home'));
  const family = mcpTools({ clock: systemClock, log: createLog('silent') });
  t.after(() => family.close());
  const tool = await until('its tool', async () => (await family.discoverTools(client))[0]);
  const run = async (code, clientFacing = false) =>
    (await tool.run({ code }, { client, scope: { clientFacing }, signal } as any)).text;
  const visible = async (clientFacing) => {
    const all = [...secrets, ...given, `${acme}/mcp/s/state`];
    const found = await run(`${JSON.stringify(all.map((name) => root.path(name)))}.map(fs.existsSync)`, clientFacing);
    return all.filter((_, index) => found.split(',')[index] === 'true');
  };

  await run("fs.writeFileSync(process.env.HOME + '/state', ''), fs.writeFileSync('made.md', 'kept')");
  assert.equal(root.read(`${acme}/workspace/made.md`), 'kept');
  assert.deepEqual(await visible(false), [...given, `${acme}/mcp/s/state`]);
  assert.deepEqual(await visible(true), ['notes.md', 'home/servers/data.json', shared]);
  assert.equal(await run("fs.writeFileSync('lost.md', '')", true), 'EROFS');
  assert.equal(await run("fs.copyFileSync('plan.md', 'shared/plan.md')"), 'EROFS');
  assert.equal(await run("fs.writeFileSync('shared/reply.md', '')", true), 'undefined');
  assert.equal(await run(`fs.existsSync('/proc/${process.pid}/environ')`), 'false');
  const [{ level, detail }] = await family.toolFindings(client);
  assert.equal(level, 'warning');
  assert.ok(detail.includes(root.path('home/.env')), detail);
  await family.close();
  await until('it to save its work', () => root.exists(`${acme}/mcp/s/saved`));
});

test('a media program sees only its input, and has no network and no links', { skip }, async (t) => {
  const [bin, files] = [scratch({ piper: '#!/bin/sh\neval "$1"\n' }), scratch({ input: 'given', other: 'secret' })];
  fs.chmodSync(bin.path('piper'), 0o755);
  const { PATH } = process.env;
  process.env.PATH = `${bin.dir}${path.delimiter}${PATH}`;
  t.after(() => Object.assign(process.env, { PATH }));
  const script = `cat ${files.dir}/*; echo x >> ${files.path('input')}; ln -s /a b; ls; grep -c : /proc/net/dev`;
  const { output } = await withJob(systemClock, signal, (job) =>
    runProgram(job, 'piper', [script], { minutes: 1, read: [files.path('input')] }),
  );
  assert.deepEqual([String(output), files.read('input')], ['given1\n', 'given']);
});

test("a client's own services get the install's variables only where steward.yaml gives them", async () => {
  const install = { KEY: 'agency-key', OTHER: 'agency-other', OPEN: 'for-all', GITHUB_TOKEN: 'agency-token' };
  const [ours, theirs] = ['https://ours.example/v1', 'https://theirs.example/v1'];
  const program = { command: 'crm', args: ['serve'], env: { T: '${KEY}' } };
  const service = { url: ours, model: 'm', key_variable: 'KEY' };
  const home = scratch({
    'steward.yaml': JSON.stringify({
      shared_variables: ['OPEN'],
      mcp: { adjusted: program, widened: program, rewritten: program, replaced: program },
      providers: { kept: { url: ours, key: 'KEY' }, moved: { url: ours, key: 'KEY' } },
      media: { speech: service, images: service },
    }),
    'clients/acme/.env': `MINE=my-key\nGITHUB_API_URL=${theirs}`,
    'clients/acme/client.yaml': JSON.stringify({
      mcp: {
        adjusted: { policy: 'auto', env: { A: '${MINE}', B: '${OPEN}' } },
        widened: { env: { A: '${OTHER}' } },
        rewritten: { args: ['another'] },
        replaced: program,
        'by-arg': { command: 'x', args: ['${KEY}'] },
        'by-url': { url: `${theirs}?k=\${KEY}` },
        'by-header': { url: theirs, headers: { Authorization: '${KEY}' } },
        'by-oauth': { url: theirs, oauth: { client_secret: '${KEY}' } },
      },
      providers: { moved: { url: theirs } },
      media: { images: { url: theirs } },
      github: { repositories: ['acme/site'] },
    }),
  });
  const client = acmeIn(home.dir, install);
  const refusal = /(KEY|OTHER|GITHUB_TOKEN) belongs to the install.*clients\/acme\/\.env.*shared_variables/;
  assert.deepEqual((resolveServer(client, 'adjusted').transport as any).env, {
    T: 'agency-key',
    A: 'my-key',
    B: 'for-all',
  });
  for (const name of Object.keys(client.settings.mcp).filter((one) => one !== 'adjusted'))
    assert.throws(() => resolveServer(client, name), refusal, name);
  assert.deepEqual(
    ['kept', 'moved'].map((name) => providerKey(client.settings, name, {}, install)),
    ['agency-key', undefined],
  );
  assert.equal(serviceNeeds(client, 'speech'), undefined);
  assert.match(serviceNeeds(client, 'images'), refusal);
  assert.match(lacking(client), refusal);
  await assert.rejects(connectSdk(client, 'mem0', { kind: 'mem0', key_variable: 'KEY' }, signal), refusal);
});

test('doctor names a Chromium that does not start in bubblewrap', { skip }, async (t) => {
  const home = scratch({ 'clients/acme/client.yaml': 'name: Acme' });
  const acme = acmeIn(home.dir);
  if (!browserNeeds(acme) && process.getuid() === 0) assert.equal(await failsInBubblewrap(acme), false);

  home.write('steward.yaml', 'browser: { executable: /bin/false }');
  t.mock.method(process, 'getuid', () => 1000);
  const findings = await browserFindings(
    home.dir,
    new SettingsSource(home.dir, { platforms: builtInPlatforms, toolNames: [] }).current(),
  );
  assert.match(findings.map(({ level, detail }) => `${level} ${detail}`).join(), /^warning .*false did not start in/);
});
