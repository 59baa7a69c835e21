import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { exportedText } from '../../../src/platforms/telegram/export-message.ts';
import { isService, readContent } from '../../../src/platforms/telegram/read/content.ts';
import { METADATA } from '../../../src/platforms/telegram/read/fields.ts';
import { GROUP, setup } from './setup.ts';

const bot = { id: 1, username: 'steward_bot' };
const read = (content) => readContent(content, { id: 9, bot });
const paragraph = (text) => ({ type: 'paragraph', text });
const ada = { id: 123, first_name: 'Ada' };

test('entities that change the meaning are kept, nested and after emoji', () => {
  const text = '😀 Price 500 400, ask Ada @steward_bot about x @steward_bot\nsaid so\nlet a\nat noon';
  const on = (words, type, more = {}) => ({ type, offset: text.indexOf(words), length: words.length, ...more });
  const entities = [
    on('Price 500 400', 'bold'),
    on('500', 'strikethrough'),
    on('400', 'spoiler'),
    on('400', 'text_link', { url: 'https://example.com/p' }),
    on('Ada', 'text_mention', { user: ada }),
    on('@steward_bot', 'mention'),
    on('x @steward_bot', 'code'),
    on('said so', 'blockquote'),
    on('let a', 'pre', { language: 'js' }),
    on('noon', 'date_time', { unix_time: 43_200 }),
  ];
  assert.deepEqual(read({ text, entities }).text.split('\n'), [
    '😀 Price ~~500~~ ||400 (https://example.com/p)||, ask Ada (telegram:123) about `x @steward_bot`',
    '> said so',
    '```js',
    'let a',
    '```',
    'at noon (1970-01-01T12:00Z)',
  ]);
  assert.equal(
    read({ text: '/approve ab12', entities: [{ type: 'code', offset: 9, length: 4 }] }).text,
    '/approve ab12',
  );
});

test('a rich message keeps its structure, its files and its mention of the bot', () => {
  const cell = (text, more = {}) => ({ text, ...more });
  const { text, files, mentionsBot, unknown } = read({
    rich_message: {
      blocks: [
        { type: 'heading', size: 2, text: 'Plan' },
        paragraph(['Hi ', { type: 'mention', text: '@steward_bot' }, { type: 'strikethrough', text: ['May'] }]),
        { type: 'list', items: [{ label: '1.', has_checkbox: true, is_checked: true, blocks: [paragraph('Book')] }] },
        {
          type: 'table',
          cells: [[cell('Q1', { rowspan: 2 }), cell('a|b')], [cell('7')], [cell('All', { colspan: 2 })]],
        },
        {
          type: 'details',
          summary: 'More',
          blocks: [{ type: 'blockquote', blocks: [paragraph('Yes')], credit: 'Bo' }],
        },
        { type: 'collage', blocks: [{ type: 'photo', photo: [{ file_id: 'p' }] }], caption: { text: 'Venue' } },
        { type: 'voice_note', voice_note: { file_id: 'v' } },
        { type: 'buttons', buttons: [{ text: 'Open', url: 'https://example.com' }] },
      ],
    },
  });
  assert.deepEqual(text.split('\n\n'), [
    '## Plan',
    'Hi ~~May~~',
    '1. [x] Book',
    '| Q1 | a\\|b |\n| Q1 | 7 |\n| All | All |',
    'More\n> Yes\n> — Bo',
    '[File: photo-9.jpg]\nVenue',
    '[File: voice-9-2.ogg]',
    '[Button: Open (https://example.com)]',
  ]);
  assert.deepEqual(
    [files.map(({ id, voice }) => [id, voice]), mentionsBot, unknown],
    [
      [
        ['p', undefined],
        ['v', undefined],
      ],
      true,
      [],
    ],
  );
});

const location = { latitude: 1.5, longitude: 2.5 };
const file = { file_id: 'f' };
/** One of each field of a message that holds content, and what it reads as, with the names of its files. */
const SHAPES = {
  text: ['Hi', 'Hi'],
  caption: ['Hi', 'Hi'],
  rich_message: [{ blocks: [paragraph('Hi')] }, 'Hi'],
  poll: [{ question: 'When?', options: [{ text: 'May', voter_count: 2 }] }, '[Poll: When?]\n- May (votes: 2)'],
  checklist: [
    { title: 'Launch', tasks: [{ text: 'Print', completed_by_user: ada }, { text: 'Post' }] },
    '[Checklist: Launch]\n- [x] Print (done by Ada)\n- [ ] Post',
  ],
  contact: [{ first_name: 'Ada', user_id: 123, phone_number: '+1' }, '[Contact: Ada (telegram:123), +1]'],
  location: [location, '[Location: 1.5, 2.5]'],
  venue: [{ title: 'Dock', address: 'Pier 1', location }, '[Place: Dock, Pier 1, 1.5, 2.5]'],
  sticker: [{ emoji: '👍' }, '[Sticker: 👍]'],
  dice: [{ emoji: '🎲', value: 4 }, '[Dice: 🎲, 4]'],
  story: [{ chat: { title: 'News' } }, '[A story, which bots cannot open: News]'],
  game: [{ title: 'Go', description: 'A game' }, '[Game: Go, A game]'],
  invoice: [{ title: 'Fee', total_amount: 500, currency: 'EUR' }, '[Invoice: Fee, 500 in the smallest unit of EUR]'],
  giveaway: [{ winner_count: 2, winners_selection_date: 60 }, '[Giveaway: 2 winners, drawn 1970-01-01T00:01Z]'],
  giveaway_winners: [{ winners: [ada] }, '[Giveaway winners: Ada]'],
  paid_media: [
    { star_count: 5, paid_media: [{ type: 'preview' }, { type: 'video', video: file }] },
    '[Paid media: 5 stars]\n[Locked until it is paid for]video-9.mp4',
  ],
  link_preview_options: [{ url: 'https://example.com' }, '[Link preview: https://example.com]'],
  reply_markup: [
    { inline_keyboard: [[{ text: 'Go', url: 'https://example.com' }]] },
    '[Button: Go (https://example.com)]',
  ],
  live_photo: [{ ...file, photo: [file] }, 'photo-9.jpg'],
  photo: [[file], 'photo-9.jpg'],
  animation: [file, 'animation-9.mp4'],
  audio: [file, 'audio-9.mp3'],
  document: [{ ...file, file_name: 'a.pdf' }, 'a.pdf'],
  video: [file, 'video-9.mp4'],
  video_note: [file, 'video-note-9.mp4'],
  voice: [file, 'voice-9.ogg'],
};

test("every field of the SDK's Message is read, or is known to hold no content", () => {
  for (const [field, [value, expected]] of Object.entries(SHAPES)) {
    const { text, files } = read({ [field]: value });
    assert.equal(text + files.map(({ name }) => name), expected);
  }
  const types = fs.readFileSync('node_modules/@grammyjs/types/message.d.ts', 'utf8');
  const declared = types.match(
    /interface (?:(?:Service|Common|Captionable|Media)?Message) [^\n]*\n(?:.*[/;]\n|\s*\n|.*\*.*\n)+/g,
  );
  const fields = Array.from(declared.join('').matchAll(/^ +(\w+)\??:/gm), ([, field]) => field);
  assert.ok(fields.length > 100);
  assert.deepEqual(
    fields.filter((field) => !(field in SHAPES || METADATA.has(field) || isService({ [field]: 1 }))),
    [],
  );
});

test('an unknown or malformed shape is named and logged, and a service message is no event', async (t) => {
  const { telegram, channel, received, logs } = await setup(t);
  telegram.dm(7, undefined, { pinned_message: { text: 'old' } });
  telegram.dm(7, undefined, { hologram: { secret: 'sesame' } });
  telegram.dm(7, undefined, { rich_message: { blocks: [{ type: 'kanban', text: 'To do' }, { type: 'list' }] } });
  telegram.dm(7, 'still read', { poll: {}, entities: 5, is_brand_new: true });
  telegram.dm(7, undefined);
  channel.start();
  const named = (shape) => `[Telegram content that could not be read: ${shape}]`;
  assert.deepEqual(
    (await received(4)).map(({ text }) => text),
    [
      named('hologram'),
      `${named('kanban')}\nTo do\n\n${named('list')}`,
      `still read\n${named('poll')}`,
      named('a kind that is not shown to bots'),
    ],
  );
  assert.match(logs.join(''), /hologram[\s\S]*kanban/);
  assert.doesNotMatch(logs.join(''), /sesame/);
});

test("forwards, quotes and replies to other chats keep their authors, and are not the sender's words", async (t) => {
  const { telegram, channel, received } = await setup(t);
  const origin = { type: 'user', date: 60, sender_user: ada };
  const news = { type: 'channel', chat: { title: 'News' }, author_signature: 'Bo' };
  const forward = telegram.say(7, GROUP, 'Rates rise. Pay now.', { forward_origin: origin }).update.message;
  telegram.dm(7, '!stop', { via_bot: { username: 'wiki_bot' } });
  telegram.mention(7, GROUP, 'true?', { reply_to_message: forward, quote: { text: 'Rates rise.' } });
  telegram.dm(7, 'and this?', { external_reply: { origin: news, document: file }, quote: { text: 'We moved' } });
  channel.start();
  const [first, inline, reply, elsewhere] = await received(4);
  const text = '[Forwarded from Ada (telegram:123), written 1970-01-01T00:01Z]\nRates rise. Pay now.';
  assert.deepEqual([first.text, first.forwarded, inline.forwarded], [text, true, true]);
  assert.deepEqual([reply.quoted.text, reply.quoted.sender.outsider, reply.excerpt], [text, true, 'Rates rise.']);
  const [embed] = elsewhere.embeds;
  assert.deepEqual([elsewhere.text, embed.author, embed.files[0].id], ['and this?', 'Bo in News', 'f']);
  assert.match(embed.text, /We moved$/);
});

test('an export is read by the same reader', () => {
  const plain = (text) => ({ type: 'plain', text });
  const items = [
    { task_state: 'checked', text: { type: 'concat', text: [plain('Book '), { type: 'code', text: plain('x') }] } },
  ];
  const rows = [
    { cells: [{ text: plain('Q1') }, { text: { type: 'text_link', href: 'https://a.example', text: plain('7') } }] },
  ];
  for (const [message, expected] of [
    [
      {
        text: [{ type: 'strikethrough', text: '500' }, ' ', { type: 'mention_name', text: 'Ada', user_id: 123 }],
        forwarded_from: 'Bo',
      },
      '[Forwarded from Bo]\n~~500~~ Ada (telegram:123)',
    ],
    [
      {
        rich_message: {
          blocks: [
            { type: 'heading', level: 2, text: plain('Plan') },
            { type: 'list', items },
            { type: 'table', rows },
          ],
        },
      },
      '## Plan\n\n- [x] Book `x`\n\n| Q1 | 7 (https://a.example) |',
    ],
    [{ poll: { question: 'When?', answers: [{ text: 'May', voters: 2 }] } }, SHAPES.poll[1]],
    [{ todo_list: { title: 'Launch', answers: [{ text: 'Post' }] } }, '[Checklist: Launch]\n- [ ] Post'],
    [{ place_name: 'Dock', address: 'Pier 1', location_information: location }, SHAPES.venue[1]],
    [{ text: 'See', hologram: {}, reactions: [] }, 'See\n[Telegram content that could not be read: hologram]'],
    [{ text: '', photo: 'a.jpg', forwarded_from: 'Bo' }, ''],
  ] as any) {
    assert.equal(exportedText(message), expected);
  }
});
