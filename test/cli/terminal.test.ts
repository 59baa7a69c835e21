import assert from 'node:assert/strict';
import fs from 'node:fs';
import net from 'node:net';
import { PassThrough, Readable } from 'node:stream';
import { test } from 'node:test';
import fc from 'fast-check';
import { connectControl, serveControl } from '../../src/cli/control.ts';
import { inputLines } from '../../src/core/cli/input.ts';
import { systemClock } from '../../src/core/util/clock.ts';
import { UserError } from '../../src/core/util/errors.ts';
import { createLog } from '../../src/core/util/log.ts';
import { createTerminalAdapter } from '../../src/platforms/terminal/adapter.ts';
import { readLine } from '../../src/platforms/terminal/conversation.ts';
import { plain, renderMarkdown } from '../../src/platforms/terminal/markdown.ts';
import { chatByPipe } from '../../src/platforms/terminal/piped.ts';
import { Transcript } from '../../src/platforms/terminal/transcript.ts';
import { scratch } from '../support/scratch.ts';
import { until } from '../support/wait.ts';

const log = createLog('silent');
const place = { channel: 'terminal:local' } as const;
const STOP = [{ label: 'Stop', action: 'stop:a:1' }];
const CARD = [
  { label: 'Approve', action: 'yes:a:1' },
  { label: 'Reject', action: 'no:a:1', ask: 'Why?' },
];

function screen(streams = true) {
  const lines = [];
  const note = (text) => lines.push(`(${text})`);
  return { lines, transcript: new Transcript({ streams, paint: plain, print: (l) => lines.push(...l), note }, 'en') };
}

function channelWith(answer = async (_event, _channel) => {}) {
  const events = [];
  let working = 0;
  const accept = (event) => {
    if (event.text === 'full') throw new Error('disk full');
    events.push({ ...event, overlapped: working++ > 0 });
    setTimeout(() => answer(event, channel).finally(() => working--), 60);
  };
  const channel = createTerminalAdapter({ accept, busy: () => working > 0, clock: systemClock, log } as any);
  return { channel, events };
}

async function pipe(options, lines) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const ok = await chatByPipe({ language: 'en', ...options }, lines, { stdout, stderr });
  return { ok, stdout: String(stdout.read() ?? ''), stderr: String(stderr.read() ?? '') };
}

test('Markdown is readable, code is untouched, and a table with Chinese lines up', () => {
  const text = '# Plan\n- **a** [b](https://x.test) a\\_b\n| 名称 | n |\n|--|--|\n| a | 1 |\n```\n**x** | y\n```';
  assert.deepEqual(renderMarkdown(text, plain).lines, [
    ...['Plan', '• a b (https://x.test) a_b', '名称  n', '────  ─', 'a     1'],
    ...['```', '**x** | y', '```'],
  ]);
});

test('a reply prints the same however it is cut into edits', () => {
  const piece = fc.constantFrom('word ', '\n', '\n\n', '**b** ', '```\n', '| a | 中 |\n', '|-|-|\n', '- ', '# ');
  const property = fc.property(fc.array(piece), fc.array(fc.nat(80)), (pieces, cuts) => {
    const text = pieces.join('');
    const [whole, streamed] = [screen(), screen()];
    for (const cut of cuts.sort((a, b) => a - b))
      streamed.transcript.show('m', { text: text.slice(0, cut), buttons: STOP });
    for (const { transcript } of [whole, streamed]) transcript.show('m', { text });
    assert.deepEqual(streamed.lines, whole.lines);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a replaced text is printed again, and a pipe sees only the finished one', () => {
  const [live, piped] = [screen(), screen(false)];
  for (const { transcript } of [live, piped]) {
    transcript.show('m', { text: 'first try\nand', status: 'read_file', buttons: STOP });
    assert.equal(transcript.pending().status, 'read_file');
    transcript.show('m', { text: 'second try' });
  }
  assert.deepEqual(live.lines, ['first try', '', '(That message now reads:)', 'second try', '']);
  assert.deepEqual(piped.lines, ['second try']);
});

test('a notice comes after the unfinished line that it interrupts', () => {
  const { lines, transcript } = screen();
  transcript.show('reply', { text: 'one\ntwo', buttons: STOP });
  transcript.show('notice', { text: 'Stopped.' });
  transcript.show('reply', { text: 'one\ntwo' });
  assert.deepEqual(lines, ['one', 'two', '', 'Stopped.', '']);
});

test('no escape sequence reaches the screen, and none hides text', () => {
  const { lines, transcript } = screen();
  const hostile = 'a\x1b[2J\x1b]0;rm -rf\x07\r\x9b1m\u202eb [l](x&#27;y) &#27;';
  const file = { name: 'f', base64: Buffer.from(hostile).toString('base64') };
  transcript.show('m', { text: hostile, status: hostile, file, buttons: [{ label: hostile, action: 'x' }] });
  assert.doesNotMatch(lines.join(''), /[\p{Cc}\u202e]/u);
  assert.equal(lines.filter((line) => line.includes('a0;rm -rf')).length, 4);
});

test('only a numbered choice presses a button, and only while its card is open', () => {
  const { lines, transcript } = screen();
  const read = (line) => readLine(line, (number) => transcript.choice(number));
  transcript.show('card', { text: 'Delete?', buttons: [...CARD, ...STOP] });
  assert.equal(lines[1], 'Type one to choose:  /1 Approve   /2 Reject');
  for (const text of ['yes', '1', 'Approve', '/etc/hosts is odd'])
    assert.deepEqual(read(text), { kind: 'message', text });
  assert.deepEqual(read('/1'), { kind: 'press', action: 'yes:a:1' });
  assert.equal(read('/2').kind, 'question');
  assert.deepEqual(read('/2 not now'), { kind: 'press', action: 'no:a:1', input: 'not now' });
  assert.deepEqual(read('/Remember  a b'), { kind: 'command', name: 'remember', args: 'a b' });

  transcript.show('card', { text: 'Delete?\nRejected' });
  transcript.show('next', { text: 'Send?', buttons: CARD });
  assert.equal(read('/1').kind, 'unknown-choice');
  assert.equal(read('/3').kind, 'press');
});

test('with no chat open a message is put off, not lost', async () => {
  const { channel } = channelWith();
  channel.attach(() => {}).detach();
  const later = { failure: 'later', retryAfterMs: 2000 };
  await assert.rejects(channel.send(place, { text: 'x' }, 'k'), later);
  await assert.rejects(channel.edit(place, 'id', { text: 'x' }, 'k'), later);
});

test('a pipe sends one line at a time through a socket in a home with a long path', async (t) => {
  const home = scratch().path('家'.repeat(60));
  fs.mkdirSync(home);
  fs.writeFileSync(`${home}/steward.sock`, 'stale');
  assert.equal(await connectControl(home), undefined);
  const { channel, events } = channelWith((event, to) =>
    to.edit(place, `${events.length}`, { text: `re: ${event.text ?? event.args}` }),
  );
  const control = await serveControl(home, { attach: channel.attach, request: async () => 1 }, log);
  t.after(control.close);
  assert.equal(fs.statSync(`${home}/steward.sock`).mode & 0o777, 0o600);

  const { attach } = await connectControl(home);
  const result = await pipe({ attach, client: 'acme' }, ['one', '', '二']);
  assert.deepEqual(result, { ok: true, stdout: 're: one\nre: 二\n', stderr: 're: acme\n' });
  assert.deepEqual(
    events.map(({ kind, overlapped }) => [kind, overlapped]),
    [
      ['command', false],
      ['message', false],
      ['message', false],
    ],
  );
  await until('the chat to detach', () =>
    channel.send(place, { text: 'x' }, 'k').then(
      () => false,
      () => true,
    ),
  );
});

test('a pipe fails when a line is not stored or the bot stops', async () => {
  const { channel, events } = channelWith((_event, to) => to.stop());
  assert.deepEqual(await pipe(channel, ['full', 'next']), {
    ok: false,
    stdout: '',
    stderr: 'That was not sent: disk full\n',
  });
  const stopped = await pipe(channel, ['one', 'two']);
  assert.deepEqual([stopped.ok, events.length], [false, 1]);
  assert.match(stopped.stderr, /has stopped/);
});

test('the socket carries results and errors, and outlives a line that it cannot read', async (t) => {
  const home = scratch();
  const request = async (name, input) => (name === 'echo' ? input : Promise.reject(new UserError('No such code')));
  t.after((await serveControl(home.dir, { attach: channelWith().channel.attach, request }, log)).close);
  for (const line of ['{oops\n', 'null\n']) {
    await new Promise((closed) => net.connect(home.path('steward.sock')).on('close', closed).resume().write(line));
  }
  const long = '长\n'.repeat(100_000);
  assert.deepEqual(await (await connectControl(home.dir)).request('echo', { long }), { result: { long } });
  await assert.rejects((await connectControl(home.dir)).request('pair', {}), new UserError('No such code'));
});

test('piped lines are read whatever their encoding and line ends', async () => {
  const text = '\ufeff你好\r\n\r\nlast';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le')]) {
    const lines = [];
    for await (const line of inputLines(Readable.from([...bytes].map((byte) => Buffer.of(byte))))) lines.push(line);
    assert.deepEqual(lines, ['你好', '', 'last']);
  }
});
