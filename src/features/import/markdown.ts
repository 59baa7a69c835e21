// Reads a folder of Markdown that someone kept for an agent, perhaps for several clients at once.

import path from 'node:path';
import { leftOut, WrongSource } from '../../core/chat/chat-export.ts';
import { isFolder, namesIn } from '../../core/util/folders.ts';
import { slugOf } from '../../core/util/loose-json.ts';
import { hasPhrase } from '../../core/util/text.ts';
import { VOICE_FILES } from '../memory/index.ts';
import { fromFile, skillsIn, topicAndDate } from './files.ts';
import { OPEN, OWN, type Source, type SourceItem } from './items.ts';

const MAX_DEPTH = 5;
const bare = (name: string): string => slugOf(name.replace(/\.md$/i, '')).replaceAll('-', '');

function fileOf(from: string, text: string, isNote: boolean): SourceItem {
  const name = path.basename(from).toLowerCase();
  const memory = { kind: 'memory', from, room: OPEN, text } as const;
  const voice = VOICE_FILES.find((file) => file === name);
  if (/(^|\/)archive\//i.test(from)) return { ...memory, part: 'archive', ...topicAndDate(from) };
  if (voice || ['claude.md', 'agents.md', 'soul.md'].includes(name))
    return { kind: 'identity', from, file: voice ?? 'AGENTS.md', text };
  if (name === 'user.md') return { ...memory, room: OWN, part: 'profile' };
  if (name === 'memory.md') return { ...memory, part: 'snapshot' };
  if (name === 'solder.md' || name === 'state.md') return { ...memory, part: 'state' };
  return isNote ? { ...memory, part: 'archive', ...topicAndDate(from) } : leftOut(from, 'unknownFile');
}

export async function* readMarkdown({ path: root, client }: Source): AsyncGenerator<SourceItem> {
  const top = namesIn(root);
  if (!top.some((name) => /\.md$|^(clients|memory|skills)$/i.test(name))) throw new WrongSource();
  const clients = top.find((name) => name.toLowerCase() === 'clients') ?? 'clients';
  const isOurs = (name: string) => [client.id, client.name].map(bare).includes(bare(name));
  const isClient = (name: string) =>
    !/^(_|template|readme)/i.test(name) && (/\.md$/i.test(name) || isFolder(path.join(root, clients, name)));
  const others = namesIn(path.join(root, clients))
    .filter((name) => isClient(name) && !isOurs(name))
    .map((name) => name.replace(/\.md$/i, ''));

  function* walk(from: string, isNote: boolean, depth: number): Generator<SourceItem> {
    const name = path.basename(from);
    if (path.dirname(from) === clients && !isOurs(name))
      yield leftOut(from, isClient(name) ? 'otherClient' : 'unknownFile');
    else if (!isFolder(path.join(root, from))) {
      if (/\.md$/i.test(name)) yield* fromFile(root, from, (text) => fileOf(from, text, isNote));
      else yield leftOut(from, 'unknownFile');
    } else if (name.toLowerCase() === 'skills') yield* skillsIn(root, from, { flat: true });
    else if (depth > 0 && name.toLowerCase() === 'private') yield leftOut(from, 'privateFolder');
    else if (depth > MAX_DEPTH || !(isNote || /^(clients|memory)$/i.test(name))) yield leftOut(from, 'unknownFile');
    else for (const inner of namesIn(path.join(root, from))) yield* walk(`${from}/${inner}`, true, depth + 1);
  }

  const everything = function* () {
    for (const name of top) yield* walk(name, false, 0);
    yield* skillsIn(root, '.claude/skills');
  };
  for (const found of everything()) {
    if (found.kind === 'left' || found.kind === 'message') yield found;
    else if (others.some((other) => hasPhrase(slugOf(found.from), slugOf(other))))
      yield leftOut(found.from, 'otherClient');
    else yield { ...found, others };
  }
}
