import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gate, labels, never, recording } from '../../support/tools.ts';
import { until } from '../../support/wait.ts';
import { ACME, createWorld, resultsIn, STAFF, TG, textIn } from '../../support/world.ts';

const PLATFORMS = {
  slack: { person: STAFF, write: (world, text) => world.slack.dm(STAFF, text) },
  telegram: { person: TG.member, write: (world, text) => world.telegram.dm(TG.member, text) },
};

/** Runs the clock fast until a draft shows `text`. */
const draft = (world, text) =>
  until(`a draft with "${text}"`, () => {
    world.clock.advance(50);
    return world.shown(text).find((message) => labels(message).includes('Stop'));
  });

for (const [platform, { person, write }] of Object.entries(PLATFORMS)) {
  const acme = { members: [`${platform}:${person}`] };

  test(`${platform}: one message shows the tool, then the text as it comes, then the answer`, async (t) => {
    const [tool, rest] = [gate(), gate()];
    const world = await createWorld(t, { acme, tools: [recording('crunch', { run: () => tool.passed })] });
    world.script({ calls: [['crunch', {}]] }, { text: ['The total', rest.passed, ' is 42'] });
    write(world, 'add it up');
    const message = await draft(world, 'Using crunch');
    tool.open('42');
    assert.equal(await draft(world, 'The total'), message);
    rest.open();
    await world.sees('The total is 42');
    assert.deepEqual(world[platform].messages, [message]);
    assert.deepEqual(labels(message), []);
  });

  test(`${platform}: Stop ends a stream or a tool, and the conversation goes on`, async (t) => {
    const untilStopped = (_, { signal }) => new Promise((end) => signal.addEventListener('abort', () => end('cut')));
    const [slow, after] = [recording('slow', { run: untilStopped }), recording('after')];
    const world = await createWorld(t, { acme, tools: [slow, after] });
    world.script(
      { text: ['Once upon', never] },
      {
        calls: [
          ['slow', {}],
          ['after', {}],
        ],
      },
      { text: 'Hello again' },
    );
    write(world, 'a story');
    const message = await draft(world, 'Once upon');
    world[platform].press(person, message, 'Stop');
    assert.equal(await world.sees('Stopped'), message);
    assert.match(message.text, /Once upon/);
    assert.deepEqual(labels(message), []);

    write(world, 'something else');
    await until('the tool to start', () => slow.ran.length);
    assert.match(textIn(world.requests()[1]), /a story.*stopped the work.*something else/);
    write(world, '!stop');
    write(world, 'hello');
    await world.sees('Hello again');
    const [cut, behind] = resultsIn(world.requests()[2]);
    assert.match(cut.text, /may have taken effect/);
    assert.match(behind.text, /Not run\./);
    assert.deepEqual(after.ran, []);
  });

  test(`${platform}: a burst is answered as one turn`, async (t) => {
    const world = await createWorld(t, { acme });
    world.model.respond = (body) => (textIn(body).includes('third') ? { text: 'All three' } : never);
    write(world, 'first');
    await until('the first to be asked at once', () => world.requests().length);
    write(world, 'second');
    write(world, 'third');
    await world.sees('All three');
    await world.settle();
    assert.match(textIn(world.requests().at(-1)), /first.*second.*third/);
    assert.equal(world[platform].messages.length, 1);
  });
}

test('a message written while the answer streams gets the next turn', async (t) => {
  const world = await createWorld(t);
  const rest = gate();
  world.script({ text: ['Half', rest.passed, ' and whole'] }, { text: 'Next' });
  const { ts } = world.slack.mention(STAFF, ACME, 'one');
  await draft(world, 'Half');
  world.slack.say(STAFF, ACME, 'two', ts);
  await world.settle();
  rest.open();
  await world.sees('Next');
  assert.deepEqual(
    world.slack.messages.map(({ text }) => text),
    ['Half and whole', 'Next'],
  );
});
