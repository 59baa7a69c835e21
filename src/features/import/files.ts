// Helpers for the readers of folders.

import fs from 'node:fs';
import path from 'node:path';
import { leftOut } from '../../core/chat/chat-export.ts';
import { messageOf } from '../../core/util/errors.ts';
import { readText } from '../../core/util/files.ts';
import { isFolder, namesIn } from '../../core/util/folders.ts';
import { type Bundle, readBundle, SKILL_FILE } from '../skills/index.ts';
import type { ItemOf, SourceItem } from './items.ts';

/** Reports a part that cannot be read as left out, so that the rest is still imported. */
export function* attempt(what: string, read: () => Iterable<SourceItem>): Generator<SourceItem> {
  try {
    yield* read();
  } catch (error) {
    yield leftOut(what, 'unreadable', messageOf(error));
  }
}

/** Nothing for a file that is absent or blank. */
export const fromFile = (root: string, name: string, read: (text: string) => SourceItem): Iterable<SourceItem> =>
  attempt(name, () => {
    const text = readText(path.join(root, name));
    if (text?.includes('\0')) return [leftOut(name, 'unknownFile')];
    return text?.trim() ? [read(text)] : [];
  });

/** The topic and date in a name such as 2026-03-01.md or pricing-2026-03.md. */
export function topicAndDate(file: string): Pick<ItemOf<'memory'>, 'topic' | 'date'> {
  const name = path.basename(file, path.extname(file));
  const [written = '', month, day = '01'] = /(\d{4}-\d\d)(?:-(\d\d))?/.exec(name) ?? [];
  const date = `${month}-${day}`;
  const real = month && new Date(date).toJSON()?.startsWith(date);
  return { topic: name.replace(written, '') || 'notes', date: real ? date : undefined };
}

export function* skillOf(from: string, name: string, bundle: Bundle): Generator<SourceItem> {
  const secret = bundle.filter((file) => /(^|\/)\.env(\.(?!example|sample)\w+)?$/.test(file.path));
  for (const file of secret) yield leftOut(`${from}/${file.path}`, 'secret');
  const files = bundle
    .filter((file) => !secret.includes(file))
    .map(({ path, bytes, executable }) => ({ path, base64: bytes.toString('base64'), executable }));
  yield { kind: 'skill', from, name, files };
}

const MAX_DEPTH = 4;

/** Each folder with a SKILL.md. With `flat`, any other Markdown file is a skill too. */
export function* skillsIn(
  root: string,
  folder: string,
  options: { stock?: Set<string>; flat?: boolean } = {},
  depth = 0,
): Generator<SourceItem> {
  for (const name of namesIn(path.join(root, folder))) {
    const from = `${folder}/${name}`;
    const file = path.join(root, from);
    if (fs.existsSync(path.join(file, SKILL_FILE))) {
      if (options.stock?.has(name)) yield leftOut(from, 'stock');
      else yield* attempt(from, () => skillOf(from, name, readBundle(file)));
    } else if (isFolder(file)) {
      if (depth < MAX_DEPTH) yield* skillsIn(root, from, options, depth + 1);
    } else if (options.flat) {
      const bundle = () => [{ path: SKILL_FILE, bytes: fs.readFileSync(file) }];
      if (!/\.md$/i.test(name) || /^(readme|index|audit-log)\.md$/i.test(name)) yield leftOut(from, 'unknownFile');
      else yield* attempt(from, () => skillOf(from, name.slice(0, -'.md'.length), bundle()));
    }
  }
}
