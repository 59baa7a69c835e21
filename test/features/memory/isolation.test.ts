import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { ACME, createWorld, GLOBEX, GUEST, LEAD, MODELS, SHARED, STAFF, textIn } from '../../support/world.ts';
import { reply } from './chat.ts';

/** Every text names the audience that it was written for. */
const PLACES = [
  { channel: ACME, user: STAFF, own: 'team', sees: ['team', 'shared'] },
  { channel: SHARED, user: GUEST, own: 'shared', sees: ['shared'] },
  { channel: LEAD, user: LEAD, own: 'lead', sees: ['lead', 'team', 'shared'] },
  { channel: GUEST, user: GUEST, own: 'guest', sees: ['guest', 'shared'] },
  { channel: GLOBEX, user: STAFF, own: 'globex', sees: ['globex'] },
];
const marksIn = (text) => [...new Set<string>(text.match(/(?<=mark_?)(?:team|shared|lead|guest|globex)/g))];

/** A careless helper: it repeats all that it is shown, and merges and files whatever it can. */
function repeatEverything(body) {
  const text = textIn(body);
  const all = `parcel ${marksIn(text)
    .map((mark) => `mark${mark}`)
    .join(' ')}`;
  const ids = text.match(/(?<=\\n)[0-9a-f]{6}(?=,)/g) ?? [];
  const advice = { merge: [{ ids: ids.slice(0, 2), text: all }], supersede: [], expire: [] };
  const file = ids.map((id) => ({ id, topic: 'parcels' }));
  return { text: JSON.stringify({ summary: all, state: all, ...advice, file }) };
}

test('no sequence of writes, searches and consolidations carries text across clients or audiences', async (t) => {
  const world = await createWorld(t, { acme: { memory: { snapshot_chars: 300 } } });
  world.respondAside = repeatEverything;
  const seen = new Set();
  let written = 0;
  const fact = ({ own }) => `parcel mark${own} ${'x'.repeat(90 + written++)}`;
  const ask = async (place, text, calls) =>
    JSON.stringify((await world.ask(text, { ...place, steps: [{ calls }] })).request);
  const type = (text) => (place) => reply(world, text, place.channel, place.user);
  const actions = {
    save: (place) => ask(place, fact(place), [['remember', { text: fact(place) }]]),
    // In a team member's DM the command saves for the team.
    command: (place) => type(`!remember ${fact(place.own === 'lead' ? PLACES[0] : place)}`)(place),
    profile: (place) => type(`!memory me ${fact(place)}`)(place),
    search: (place) =>
      ask(place, 'parcel?', [
        ['recall', { query: 'parcel' }],
        ['recall', { query: 'parcel', summarise: true }],
        ...[1, 2, 3].map((n) => ['recall', { around: n * written }]),
      ]),
    recall: type('!recall parcel'),
    show: type('!memory'),
    archive: type('!memory archive'),
    log: type('!memory log'),
    undo: type('!memory undo'),
    async night() {
      world.clock.advance(25 * 3_600_000);
      await world.settle();
      return '';
    },
  };
  const step = fc.tuple(fc.constantFrom('save', 'search', ...Object.keys(actions)), fc.constantFrom(...PLACES));
  const everywhere = (name) => PLACES.map((place) => [name, place] as const);
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 12 }), async (steps) => {
    for (const [name, place] of steps) {
      for (const mark of marksIn(await actions[name](place))) {
        assert.ok(place.sees.includes(mark), `${name} in ${place.own} showed text of ${mark}`);
        seen.add(`${place.own} ${mark}`);
      }
    }
  });
  // One world serves every run, so later runs start from what the earlier ones left.
  const examples: any = [[[...everywhere('save'), ['night', PLACES[0]], ...everywhere('search')]]];
  await fc.assert(property, { seed: 7, numRuns: 6, examples, endOnFailure: true });
  assert.equal(seen.size, PLACES.flatMap(({ sees }) => sees).length);
  const asides = world.model.requests.filter(({ body }) => body.model !== MODELS.main);
  assert.ok(asides.some(({ body }) => textIn(body).includes('Existing topics')));
});
