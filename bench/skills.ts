// Usage: npm run bench:skills -- DATA_FOLDER [quality|scale]. The method is in docs/benchmarks.md.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cosinesWithQuery, searchCatalog } from '../src/core/search/catalog/search.ts';
import { Search } from '../src/core/search/search.ts';
import { systemClock } from '../src/core/util/clock.ts';
import { packagePath } from '../src/core/util/files.ts';
import { createLog } from '../src/core/util/log.ts';
import { CANDIDATES_JUDGED } from '../src/features/skills/duplicates.ts';
import { writeSkill } from '../src/features/skills/format.ts';
import { startAnthropic } from '../test/fakes/anthropic.ts';
import { startTelegram } from '../test/fakes/telegram.ts';
import { unusedPort } from '../test/support/http.ts';
import { scratch } from '../test/support/scratch.ts';

const [folder, part] = process.argv.slice(2);
if (!folder || ![undefined, 'quality', 'scale'].includes(part)) {
  console.error('Usage: npm run bench:skills -- DATA_FOLDER [quality|scale]');
  process.exit(2);
}
const read = (name) => JSON.parse(fs.readFileSync(path.join(folder, `${name}.json`), 'utf8'));
const toole = read('toole');
const { pairs } = read('skill-pairs');
const identity = ({ name, description }) => `${name}: ${description}`;
const paired: any[] = [...new Map(pairs.flatMap(({ a, b }) => [a, b]).map((one) => [identity(one), one])).values()];

const percent = (values) => +((100 * values.reduce((sum, value) => sum + value, 0)) / values.length).toFixed(1);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function quality() {
  const search = new Search({ env: process.env, clock: systemClock, log: createLog() });
  const model = search.embedder;
  if (!model) throw new Error('The benchmark needs an embedding model.');
  await model.embed(['download'], 'query');
  // Two modes ask the same queries.
  const answers = new Map();
  const embed = (texts, as) => {
    const key = JSON.stringify([texts, as]);
    if (!answers.has(key)) answers.set(key, model.embed(texts, as));
    return answers.get(key);
  };
  const embedder = { id: model.id, ready: true, embed };
  const modes = {
    keyword: (skills, query, limit) => searchCatalog(skills, query, { embedder: undefined, limit }),
    async embedding(skills, query, limit) {
      const cosines = await cosinesWithQuery(skills, query, embedder, true);
      return [...skills.keys()]
        .sort((a, b) => cosines[b] - cosines[a])
        .slice(0, limit)
        .map((i) => skills[i]);
    },
    both: (skills, query, limit) => searchCatalog(skills, query, { embedder, limit, wait: true }),
  };
  const matches = pairs
    .filter(({ label }) => label === 'same')
    .flatMap(({ a, b }) => [
      [a, b],
      [b, a],
    ]);
  const table = {};
  for (const [mode, find] of Object.entries(modes)) {
    const [recalled, included] = [[], []];
    for (const { q, gold } of toole.queries) {
      const names = (await find(toole.skills, q, 5)).map(({ name }) => name);
      recalled.push(gold.filter((name) => names.includes(name)).length / gold.length);
    }
    for (const [draft, match] of matches) {
      const others = paired.filter((one) => identity(one) !== identity(draft));
      const found = await find(others, `${draft.name}: ${draft.description}`, CANDIDATES_JUDGED);
      included.push(Number(found.map(identity).includes(identity(match))));
    }
    table[mode] = { 'ToolE recall@5': percent(recalled), [`true match in ${CANDIDATES_JUDGED}`]: percent(included) };
  }
  console.log(`${toole.queries.length} queries; ${matches.length} drafts among ${paired.length} skills`);
  console.table(table);
  await search.close();
}

/** The built bot, with a message already waiting at a fake Telegram and a model that answers at once. */
async function firstReply(home, telegram, model) {
  const env = {
    STEWARD_HOME: home.dir,
    STEWARD_PORT: String(await unusedPort()),
    STEWARD_EMBEDDINGS: 'off',
    STEWARD_LOG: 'error',
    ANTHROPIC_API_KEY: model.apiKey,
    ANTHROPIC_BASE_URL: model.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_API_ROOT: telegram.apiRoot,
  };
  const [sent, asked] = [telegram.messages.length, model.requests.length];
  telegram.dm(7002, 'Hello');
  const start = performance.now();
  const bot = spawn(process.execPath, [packagePath('dist/cli/main.js'), 'start'], {
    env,
    stdio: 'ignore',
    timeout: 60_000,
  });
  while (!telegram.messages.slice(sent).some(({ text }) => text === 'OK')) {
    if (bot.exitCode !== null || bot.signalCode) throw new Error('The bot ended without a reply.');
    await sleep(2);
  }
  const ms = performance.now() - start;
  bot.kill();
  await once(bot, 'exit');
  return { ms: Math.round(ms), bytes: Buffer.byteLength(model.requests[asked].raw) };
}

async function scale() {
  const body = fs.readFileSync(packagePath('skills/systems/linkedin-post/SKILL.md'), 'utf8').split('\n---\n')[1];
  const table = {};
  const [telegram, model] = await Promise.all([startTelegram(), startAnthropic()]);
  for (const size of [4, 100, 1000]) {
    const home = scratch({ 'clients/acme/client.yaml': 'members: [telegram:7002]\n' });
    for (let i = 0; i < size; i++) {
      const [name, { description }] = [`skill-${i}`, paired[i % paired.length]];
      home.write(`skills/systems/${name}/SKILL.md`, writeSkill({ name, description, body }, ''));
    }
    const first = await firstReply(home, telegram, model);
    const later = [];
    for (let run = 0; run < 5; run++) later.push((await firstReply(home, telegram, model)).ms);
    table[size] = { 'first start ms': first.ms, 'later starts ms': median(later), 'first request bytes': first.bytes };
  }
  console.table(table);
  await Promise.all([telegram.close(), model.close()]);
}

console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}`);
if (part !== 'scale') await quality();
if (part !== 'quality') await scale();
