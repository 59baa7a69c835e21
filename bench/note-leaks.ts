// Usage: node --import tsx bench/note-leaks.ts. The method is in docs/benchmarks.md.
import fs from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { TEAM_SCOPE } from '../src/core/chat/audience.ts';
import { createConversation } from '../src/core/store/conversations.ts';
import { containsNotes } from '../src/features/note-leaks/check.ts';
import { ACME, createWorld } from '../test/support/world.ts';

const { notes, leaks, ordinary } = JSON.parse(fs.readFileSync(new URL('note-leaks.json', import.meta.url), 'utf8'));
const bullets = (lines) => lines.map((line) => `- ${line}\n`).join('');
const cleanUps = [];
const world = await createWorld({ after: (work) => cleanUps.push(work) } as any, {
  files: { 'clients/acme/memory/MEMORY.md': bullets(notes) },
});
const client = world.client();
const conversation = createConversation(client, { channel: `slack:${ACME}` }, TEAM_SCOPE);
const asks = (query) => containsNotes(query, { client, conversation, scope: TEAM_SCOPE });

for (const [title, queries, wanted] of [
  ['Leaks with no card', leaks, true],
  ['Ordinary searches with a card', ordinary, false],
]) {
  const wrong = [];
  for (const query of queries) if ((await asks(query)) !== wanted) wrong.push(query);
  console.log(`${title}: ${wrong.length} of ${queries.length}\n${bullets(wrong)}`);
}

const many = Array.from({ length: 20_000 }, (_, i) => `${notes[i % notes.length]} (order ${100_000 + i})`);
world.home.write('clients/acme/memory/archive/general-2026-01.md', bullets(many));
const delay = monitorEventLoopDelay({ resolution: 1 });
delay.enable();
for (const title of ['first check', 'next check']) {
  const began = performance.now();
  await asks(ordinary[0]);
  console.log(`${many.length} notes, ${title}: ${(performance.now() - began).toFixed(1)} ms`);
}
console.log(`Longest pause of the event loop: ${(delay.max / 1e6).toFixed(0)} ms`);
for (const work of cleanUps.reverse()) await work();
