// Run by heavy.test.ts, under caps. Each parser gets the largest input that can reach it, in its worst shapes.

import { Readable } from 'node:stream';
import { builtInPlatforms } from '../../src/app.ts';
import { escapePromptTags } from '../../src/core/agent/prompt-blocks.ts';
import { createSchema } from '../../src/core/config/schema.ts';
import { Matcher } from '../../src/core/data/matcher.ts';
import { timeRangeOf } from '../../src/core/search/dates.ts';
import { UserError } from '../../src/core/util/errors.ts';
import { containsSecret } from '../../src/core/util/secrets.ts';
import { withoutComments } from '../../src/core/util/text.ts';
import { readMessages } from '../../src/features/import/history/read-file.ts';
import { parseCase } from '../../src/features/learning/cases/format.ts';
import { readSubtitles } from '../../src/features/media/subtitles.ts';
import { parseBlocks } from '../../src/features/memory/entries.ts';
import { parseSkill } from '../../src/features/skills/format.ts';
import { splitMarkdown } from '../../src/platforms/markdown/split.ts';
import { decode } from '../../src/platforms/slack/decode.ts';
import * as slack from '../../src/platforms/slack/render.ts';
import * as telegram from '../../src/platforms/telegram/compose.ts';

const MARKDOWN = ['[', '*a ', '> ', '`', '![a](', '|', ' ', '- ', '_a', '[a]('];
const YAML = ['[', '- ', ' ', '\n', 'k: v\n', '*a '];

const parsers: [name: string, size: number, units: string[], parse: (text: string) => unknown][] = [
  ['marks', 400_000, [' '], (text) => escapePromptTags(`<${text}`)],
  ['secrets', 400_000, ['"', ' ', 'pin is ', 'eyJ-'], (text) => containsSecret(`password is ${text}`)],
  ['forget', 400_000, [')'], (text) => new Matcher(`a${text}`)],
  ['comments', 400_000, ['<!--'], withoutComments],
  ['from Slack', 40_000, ['<', '<a|', ' ', '<@U|'], (text) => decode(text, new Map())],
  [
    'to Slack',
    64_000,
    MARKDOWN,
    async (all) => (await splitMarkdown(all, slack.fitsOneMessage)).map((text) => slack.renderings({ text }, 'post')),
  ],
  [
    'to Telegram',
    64_000,
    MARKDOWN,
    async (all) => (await splitMarkdown(all, telegram.fitsOneMessage)).map((text) => telegram.compose(text)),
  ],
  ['memory', 200_000, ['<!--', '\n  - b', '\nb', ' ', '\n'], (text) => parseBlocks(`- a${text}`)],
  ['subtitles', 400_000, ['\n', ' ', '<v ', '{\\', '<b '], (text) => readSubtitles(`0:01 --> 0:02\n${text}`)],
  ['dates', 2000, ['1', 'last ', '十'], (text) => timeRangeOf(text, 0, 'UTC')],
  ['skills', 100_000, YAML, (text) => parseSkill(`---\n${text}\n---\n${text}`, 'x')],
  ['cases', 100_000, YAML, parseCase],
  ['settings', 100_000, YAML, (text) => createSchema([], builtInPlatforms).parseClient('client.yaml', text)],
  [
    'imports',
    5_000_000,
    ['[', ' '],
    (text) => Readable.from(readMessages(Readable.from([Buffer.from(`{"a":${text}`)]), { timezone: 'UTC' })).toArray(),
  ],
];

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
for (const [name, size, units, parse] of parsers) {
  if (process.argv[2] && process.argv[2] !== name) continue;
  for (const unit of units) {
    const before = cpuMs();
    process.stdout.write(`${name} ${JSON.stringify(unit)} `);
    try {
      await parse(`${unit.repeat(size / unit.length)}x`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    console.log(`${Math.round(cpuMs() - before)} ms`);
  }
}
console.log('done');
