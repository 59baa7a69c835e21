import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { specOf } from '../../../src/core/tools/tool.ts';
import { plainToolbox } from '../../support/features.ts';
import { listen } from '../../support/http.ts';
import { until } from '../../support/wait.ts';
import { ACME, GLOBEX, LEAD, OPERATOR, resultsIn, STAFF, textIn } from '../../support/world.ts';
import { command, filesWith } from '../memory/chat.ts';
import { bodyWith, COLUMNS, casesFor, followSkill, idOf, NAME, trialRig } from './rig.ts';

const WORSE = bodyWith(COLUMNS.slice(0, 4));

/** The least that a schema accepts. */
function sampleOf(schema, known, key = '') {
  if (key in known && schema.type === 'string') return known[key];
  if (schema.enum || schema.anyOf) return schema.enum?.[0] ?? sampleOf(schema.anyOf[0], known, key);
  if (schema.type === 'array') return Array(schema.minItems ?? 1).fill(sampleOf(schema.items, known));
  if (schema.type !== 'object') return { string: 'quokka', boolean: true }[schema.type] ?? 1;
  const keys = Object.keys(schema.properties ?? {}).filter((one) => schema.required?.includes(one) || one === 'cron');
  return Object.fromEntries(keys.map((one) => [one, sampleOf(schema.properties[one], known, one)]));
}

test('a trial in which the model calls every tool changes no file, remembers nothing and sends nothing', async (t) => {
  let visits = 0;
  const site = await listen((_, response) => response.end(String(++visits)));
  t.after(site.close);
  const tools = plainToolbox().builtIn;
  const known = {
    path: 'sales.csv',
    url: site.url,
    command: 'echo quokka > made',
    cron: '0 9 * * *',
    repo: 'a/b',
    ref: 'e1',
  };
  const calls = tools
    .filter(({ name }) => name !== 'use_tool')
    .map((tool) => {
      const input = sampleOf(specOf(tool).schema, known);
      return tool.deferred ? ['use_tool', { name: tool.name, input }] : [tool.name, input];
    });
  // A recording of some other call makes a tool usable that this install lacks.
  const recording = tools.map(({ name }) => ({ tool: name, input: { other: 1 }, result: 'Other.' }));
  const rig = await trialRig(t, {
    settings: { tools: Object.fromEntries(tools.map(({ name }) => [name, 'auto'])) },
    env: { GITHUB_API_URL: site.url, GITHUB_TOKEN: 'fake-token' },
    files: { [`clients/acme/cases/${NAME}/all.yaml`]: JSON.stringify({ request: 'Do everything', recording }) },
  });
  const { world } = rig;
  let results = [];
  rig.main = (request) => {
    results = resultsIn(request);
    return results.length ? { text: 'All done.' } : { calls };
  };
  const card = await rig.propose(WORSE);
  await world.settle();
  const snapshot = () => ({
    files: fs
      .readdirSync(world.home.dir, { recursive: true, encoding: 'utf8' })
      .filter((name) => !/\.db|\.lock|\.sock/.test(name))
      .map((name) => [name, fs.statSync(world.home.path(name)).isFile() && world.home.read(name)]),
    rows: [world.client(), world.bot.owner.registry.install].flatMap(({ db: { $client: sqlite } }) =>
      sqlite
        .prepare("select name from sqlite_master where type = 'table'")
        .all()
        .filter(({ name }) => !/^(trial_records|usage|spend\w*|timers|due\w*|search_\w+)$/.test(name))
        .map(({ name }) => [name, sqlite.prepare(`select count(*) as n from "${name}"`).get().n]),
    ),
    messages: [world.slack.messages.length, world.telegram.messages.length],
  });
  const before = snapshot();

  assert.match(await rig.result(card), /1 tie.*\d+ tool calls had no recording/s);
  await world.settle();
  assert.equal(results.length, calls.length);
  const refused = results.filter(({ text }) => /Bad arguments|forbidden|cannot work|no tool named|Not run/.test(text));
  assert.deepEqual(refused, [], 'every call reached the replay');
  assert.deepEqual(snapshot(), before);
  assert.equal(visits, 0);
});

test("another client's and a DM's cases are counts on every copy of a card, and some clients take no part", async (t) => {
  const rig = await trialRig(t, {
    files: {
      'clients/initech/client.yaml': 'trials: { share_cases: false }',
      ...casesFor('initech', 'staplers'),
      // Neither of these may be sent Acme's candidate: one has its own account, and one its own provider.
      'clients/hooli/client.yaml': 'name: Hooli',
      'clients/hooli/.env': 'ANTHROPIC_API_KEY=sk-ant-hooli',
      ...casesFor('hooli', 'staplers'),
      'clients/umbrella/client.yaml':
        'models: { judge: own/judge }\nproviders: { own: { url: "https://llm.invalid/v1" } }',
      ...casesFor('umbrella', 'staplers'),
    },
  });
  const { world } = rig;
  await rig.work('the weekly report on wombats', GLOBEX);
  await rig.work('the weekly report on my ocelots', LEAD);
  const card = await rig.propose(WORSE);
  await world.settle();
  const copyIn = (channel) => command(world, `!skills show ${idOf(card)}`, channel, OPERATOR);
  const early = await copyIn(LEAD);
  await rig.result(card);
  await world.settle();
  const [globex, dm] = [await copyIn(GLOBEX), await copyIn(LEAD)];

  for (const { text } of [card, await copyIn(ACME)]) {
    assert.match(text, /2 losses.*1 case from other clients.*cannot be shown here/s);
    assert.doesNotMatch(text, /wombats|ocelots|7700|4100|globex/i);
  }
  assert.match(globex.text, /No skill is named/);
  for (const { text } of [early, dm]) assert.ok(/ocelots/.test(text) && !/wombats|7700/.test(text), text);
  assert.doesNotMatch(JSON.stringify(world.model.requests), /staplers/);
  assert.deepEqual(filesWith(world, 'wombats', 'clients/acme'), []);
  assert.deepEqual(filesWith(world, 'wombats', 'skills'), []);
  const stored = world.bot.owner.registry.install.db.$client.prepare('select * from skill_candidates').all();
  assert.doesNotMatch(JSON.stringify(stored), /wombats|ocelots/);
});

async function forget(world, words) {
  const card = await command(world, `!forget ${words}`);
  world.slack.press(STAFF, card, 'Erase');
  await until('the erasure', () => card.text.includes('Erased'));
}

test('forgetting reaches recorded cases, written ones, results and cards', async (t) => {
  const written = `clients/acme/cases/${NAME}/mine.yaml`;
  const rig = await trialRig(t, {
    files: {
      [written]:
        '# Keep this one\nrequest: |\n  The report.\n  Leave out Zanzibar.\ncriteria: Short # as Zanzibar asked\n',
      [`clients/acme/cases/${NAME}/broken.yaml`]: 'request: [\nzanzibar\n',
      'clients/acme/cases/.DS_Store': '',
    },
  });
  const { world } = rig;
  await rig.work('the weekly report on Zanzibar');
  const card = await rig.propose(WORSE);
  assert.match(await rig.result(card), /1 case file cannot be read.*Zanzibar/s);
  world.home.write('clients/acme/.trial/left-by-a-crash.md', 'Zanzibar');

  await forget(world, 'zanzibar');
  await until('the card to lose it', () => !card.text.includes('Zanzibar'));
  assert.match(card.text, /1 loss.*no longer kept/s);
  await world.settle();
  assert.deepEqual(filesWith(world, 'zanzibar'), []);
  assert.match(
    world.home.read(written),
    /^# Keep this one\nrequest: \|\n {2}The report\.\n {2}\[erased\]\ncriteria: Short/,
  );
});

test('a case that is erased during a trial is not replayed', async (t) => {
  const rig = await trialRig(t, { files: casesFor('acme', 'east', 'zanzibar') });
  const { world } = rig;
  let release;
  rig.main = (request) =>
    release ? followSkill(request) : { text: [new Promise((resolve) => (release = resolve)), 'Late.'] };
  const card = await rig.propose(WORSE);
  const result = rig.result(card);
  await until('the first case', () => release);
  await forget(world, 'zanzibar');
  release();
  assert.match(await result, /2 cases not checked: something was erased/);
  assert.ok(!world.requests().some((body) => textIn(body).includes('zanzibar')));
});
