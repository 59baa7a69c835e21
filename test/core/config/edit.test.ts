import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { builtInPlatforms } from '../../../src/app.ts';
import {
  addToList,
  clientFile,
  installFile,
  removeFromList,
  replaceAddress,
  setValue,
} from '../../../src/core/config/edit.ts';
import { SettingsSource } from '../../../src/core/config/source.ts';
import { plainFeatures } from '../../support/features.ts';
import { scratch } from '../../support/scratch.ts';

const FILE = 'clients/acme/client.yaml';
const features = plainFeatures();
const acmeFile = (home) => clientFile({ home: home.dir, features }, 'acme');

function after(text, change) {
  const home = scratch({ [FILE]: text });
  change(acmeFile(home));
  return home.read(FILE);
}
const examples = (name, change, pairs) =>
  test(name, () => {
    for (const [before, expected] of pairs) assert.equal(after(before, change), expected);
  });

examples('adding keeps comments and layout', (file) => addToList(file, 'members', 'slack:U2'), [
  ['# note', '# note\nmembers: [slack:U2]\n'],
  ['name:   A   # n\n\n# end\n', 'name:   A   # n\nmembers: [slack:U2]\n\n# end\n'],
  ['members: []    # team\n', 'members: [slack:U2]    # team\n'],
  ['members:    # team\nname: A\n', 'members: [slack:U2]    # team\nname: A\n'],
  ['members:\nname: A\n', 'members: [slack:U2]\nname: A\n'],
  ['members: [ slack:U1 ] # t\r\n', 'members: [ slack:U1, slack:U2 ] # t\r\n'],
  ['members:\n    - slack: U1 # a\n# z\n', 'members:\n    - slack: U1 # a\n    - slack:U2\n# z\n'],
  ['members: slack: U1 # a\n', 'members: [slack:U1, slack:U2] # a\n'],
  ['members: # t\n  slack: U1\nname: A\n', 'members: [slack:U1, slack:U2] # t\nname: A\n'],
  ['budget:\n  daily_usd:\n', 'budget:\n  daily_usd:\nmembers: [slack:U2]\n'],
  ['{"name":"A"}', '{"name":"A", "members": ["slack:U2"]}'],
  ['members: SLACK: U2\n', 'members: SLACK: U2\n'],
]);

examples('removing takes out every spelling and nothing else', (file) => removeFromList(file, 'members', 'slack:U2'), [
  ['members: [slack:U1, Slack: U2] # t\nguests: slack:U2\n', 'members: [slack:U1] # t\nguests: slack:U2\n'],
  ['members: [slack:U2, slack:U1, "slack:U2"]\n', 'members: [slack:U1]\n'],
  ['members:\n- slack:U2 # gone\n- slack:U22 # stays\n', 'members:\n- slack:U22 # stays\n'],
  ['members:\n  - slack: [U1, U2]\n', 'members:\n  - slack:U1\n'],
  ['members: slack:U2 # t\n', 'members: [] # t\n'],
  ['name: A\n', 'name: A\n'],
]);

examples('a value is set at any depth', (file) => setValue(file, ['budget', 'daily_usd'], 5), [
  ['', 'budget: {daily_usd: 5}\n'],
  ['budget:   # caps\n', 'budget: {daily_usd: 5}   # caps\n'],
  ['budget:\n   daily_usd: 1  # d\n', 'budget:\n   daily_usd: 5  # d\n'],
  ['budget:\n   monthly_usd: 9\nname: A\n', 'budget:\n   monthly_usd: 9\n   daily_usd: 5\nname: A\n'],
  ['budget: { monthly_usd: 9 }\n', 'budget: { monthly_usd: 9, daily_usd: 5 }\n'],
]);

test('an address is replaced under every key, and not in comments or names', () => {
  const text = 'name: telegram:-1\nchannels: [telegram: -1, telegram:-12] # telegram:-1\nreview_channel: -1\n';
  const result = after(text, (file) => {
    assert.equal(replaceAddress(file, 'telegram:-1', 'telegram:-1001'), true);
    assert.equal(replaceAddress(file, 'telegram:-1', 'telegram:-1001'), false);
  });
  assert.equal(
    result,
    'name: telegram:-1\nchannels: [telegram:-1001, telegram:-12] # telegram:-1\nreview_channel: telegram:-1001\n',
  );
});

test('an absent file is created', () => {
  const home = scratch();
  addToList(installFile({ home: home.dir, features }), 'operators', 'telegram:7001');
  assert.deepEqual(new SettingsSource(home.dir, { platforms: builtInPlatforms }).current().install.operators, [
    'telegram:7001',
  ]);
});

test('a file that cannot be changed safely is refused and left alone', () => {
  for (const text of ['members: [slack:U1\n', '- a list\n', 'members: nobody\n', 'members: &t []\napprovers: *t\n']) {
    const refused = { name: 'UserError', message: /client\.yaml:1: .* The file was not changed\./ };
    assert.equal(
      after(text, (file) => assert.throws(() => addToList(file, 'members', 'slack:U2'), refused)),
      text,
    );
  }
});

test('an address that would spoil the file is refused', () => {
  const add = (file) => assert.throws(() => addToList(file, 'channels', 'slack:general'), /Slack needs an id/);
  assert.equal(after('name: A\n', add), 'name: A\n');
});

test('any series of edits reads back as made', () => {
  const starts = [
    '',
    '{}',
    'members:\n  - slack:U0 # a\n',
    'members: [\n  slack:U0, # a\n]\n',
    '{"members":"slack:U0"}',
  ];
  const steps = fc.array(fc.tuple(fc.boolean(), fc.constantFrom('slack:U0', 'slack:U1', 'telegram:-5')), {
    maxLength: 5,
  });
  const names = fc.string({ unit: fc.constantFrom(...'a茶: #"\'[,\n：-&\\'), maxLength: 8 }).map((text) => `x${text}y`);
  fc.assert(
    fc.property(fc.constantFrom(...starts), steps, names, (start, edits, name) => {
      const home = scratch({ [FILE]: start });
      const expected = new Set(start.includes('U0') ? ['slack:U0'] : []);
      setValue(acmeFile(home), ['name'], name);
      for (const [add, address] of edits) {
        (add ? addToList : removeFromList)(acmeFile(home), 'members', address);
        expected[add ? 'add' : 'delete'](address);
      }
      const acme = new SettingsSource(home.dir, { platforms: builtInPlatforms }).current().clients.get('acme');
      assert.deepEqual([acme.name, acme.members], [name, [...expected]]);
    }),
    { seed: 1, numRuns: 80 },
  );
});
