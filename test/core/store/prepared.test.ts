import assert from 'node:assert/strict';
import { test } from 'node:test';
import { outbox } from '../../../src/core/store/common-schema.ts';
import { SqliteStore } from '../../../src/core/store/database.ts';
import { writeSoon } from '../../../src/core/store/deferred-write.ts';
import { shownPost, upsertMessage, withdraw } from '../../../src/core/store/outbox.ts';
import { getState, setState } from '../../../src/core/store/state.ts';
import { systemClock } from '../../../src/core/util/clock.ts';
import { scratch } from '../../support/scratch.ts';

const storeOf = (id) =>
  new SqliteStore({ id, file: scratch().path('client.db'), clock: systemClock, afterCommit() {} });

test('a query that is built once reaches only the store that it is given, also after that is reopened', () => {
  const [acme, globex] = [storeOf('acme'), storeOf('globex')];
  upsertMessage(acme, 'key', { channel: 'slack:C1' }, { text: 'for Acme' }, 'open');
  assert.equal(shownPost(globex, 'key'), undefined);
  upsertMessage(globex, 'key', { channel: 'slack:C2', thread: '1.0' }, { text: 'for Globex' }, 'final');
  acme.close();
  assert.deepEqual([shownPost(acme, 'key'), shownPost(globex, 'key')], [{ text: 'for Acme' }, { text: 'for Globex' }]);

  withdraw(acme, 'key');
  assert.deepEqual(acme.db.$client.prepare('select post, open, version, thread from outbox').all(), [
    { post: null, open: 0, version: 2, thread: null },
  ]);
  assert.equal(globex.db.select().from(outbox).get().version, 1);
});

test('writes that share a transaction fail together, and later ones are not harmed', async () => {
  const store = storeOf('acme');
  const results = await Promise.allSettled([
    writeSoon(store, () => setState(store, 'first', 'yes')),
    writeSoon(store, () => assert.fail('no room')),
  ]);
  await writeSoon(store, () => setState(store, 'later', 'yes'));
  assert.deepEqual(
    [...results.map(({ status }) => status), getState(store, 'first'), getState(store, 'later')],
    ['rejected', 'rejected', undefined, 'yes'],
  );
});
